use greenroom_recall::{MAX_DOCUMENT_BYTES, is_document, read_document};
use lopdf::{Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary};
use proptest::{collection::vec, prelude::*, sample::Index};

const PHOTOGRAPH: &str = "q 595 0 0 842 0 0 cm /Picture Do Q";
const TO_UNICODE: &str = "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n/CMapName /Tiny def\n\
    /CMapType 2 def\n1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange\n\
    3 beginbfchar\n<0001> <6771>\n<0002> <4EAC>\n<0003> <FB01>\nendbfchar\n\
    endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n";

/// Each page begins with `/Plain` at size 10, in which every letter is 5 wide.
fn document(pages: &[&str]) -> Document {
    let mut pdf = Document::with_version("1.5");
    let mut stream = |keys, content: &str| pdf.add_object(Stream::new(keys, content.into()));
    let composite = dictionary! {
        "Type" => "Font", "Subtype" => "Type0", "Encoding" => "Identity-H",
        "DescendantFonts" => vec![dictionary! { "W" => vec![1.into(), 2.into(), 2000.into()] }.into()],
    };
    let mut mapped = composite.clone();
    mapped.set("ToUnicode", stream(dictionary! {}, TO_UNICODE));
    let plain = dictionary! {
        "Type" => "Font", "Subtype" => "Type1", "Encoding" => "WinAnsiEncoding", "Widths" => vec![500.into(); 256],
    };
    let resources = dictionary! {
        "Font" => dictionary! { "Plain" => plain, "Mapped" => mapped, "Shapes" => composite },
        "XObject" => dictionary! {
            "Picture" => stream(dictionary! { "Subtype" => "Image" }, "x"),
            "Form" => stream(dictionary! { "Subtype" => "Form" }, "BT (in a form) Tj ET"),
            "Loop" => stream(dictionary! { "Subtype" => "Form" }, "/Loop Do"),
        },
    };
    let contents: Vec<_> = pages.iter().map(|page| stream(dictionary! {}, &format!("/Plain 10 Tf {page}"))).collect();
    let tree = pdf.new_object_id();
    let page =
        |content| pdf.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content }).into();
    let kids: Vec<Object> = contents.into_iter().map(page).collect();
    let node =
        dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids, "Resources" => resources };
    pdf.objects.insert(tree, node.into());
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    pdf.trailer.set("Root", catalog);
    pdf.trailer.set("ID", vec![Object::string_literal("id"); 2]);
    pdf
}

fn saved(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

#[track_caller]
fn check(pages: &[&str], text: &str) {
    assert_eq!(read_document("a.pdf", &saved(document(pages))).unwrap(), text);
}

#[track_caller]
fn check_refused(name: &str, bytes: &[u8], cause: &str) {
    let error = read_document(name, bytes).unwrap_err();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn text_is_known_by_its_name_and_read_in_any_encoding() {
    assert!(["a.md", "b/A.TXT", "a.b.Pdf", "a.markdown"].into_iter().all(is_document));
    assert!(!["md", "a.docx", "a.md~", "a.md/b"].into_iter().any(is_document));
    assert_eq!(read_document("a.txt", b"caf\xe9\r\n").unwrap(), "café\n");
    assert_eq!(read_document("a.md", b"\xff\xfeh\0i\0").unwrap(), "hi");
    assert_eq!(read_document("a.md", b"").unwrap(), "");
}

#[test]
fn what_is_not_what_its_name_says_or_too_large_is_refused() {
    check_refused("a.docx", b"text", "must end in");
    check_refused("a.txt", &(0..=255).collect::<Vec<_>>(), "binary");
    check_refused("a.txt", b"%PDF-1.5", "is a PDF");
    check_refused("a.pdf", b"<html>", "not a PDF");
    check_refused("a.pdf", b"", "not a PDF");
    check_refused("a.pdf", &vec![0; MAX_DOCUMENT_BYTES + 1], "larger than 64 MiB");
    check_refused("a.txt", &vec![b'a'; 17 << 20], "more than 16 MiB");
}

#[test]
fn spaces_lines_and_paragraphs_come_from_positions() {
    check(&["BT [(ker) 20 (ned) -300 (words)] TJ ET"], "kerned words");
    check(&["BT (o) Tj 5 0 Td (ne) Tj ET BT 18 0 Td (two) Tj ET"], "one two");
    check(
        &["BT (one) Tj 0 -12 TD (two) Tj (three) ' 0 -30 Td (four) Tj ET", "BT (five) Tj ET"],
        "one\ntwo\nthree\n\nfour\n\nfive",
    );
    check(&["0 2 -2 0 9 9 cm BT (si) Tj 10 0 Td (de) Tj 0 -12 Td (ways) Tj ET"], "side\nways");
    check(&["BT 12 TL (har-) Tj (bour INC-) ' (4821) ' (# one) ' ET"], "harbour INC-\n4821\n    # one");
}

#[test]
fn composite_fonts_accents_and_forms_are_read() {
    check(&["BT /Mapped 10 Tf <0001> Tj 20 0 Td <00020003> Tj ET"], "東京fi");
    check(&["BT (caf\\351) Tj ET", "/Form Do"], "café\n\nin a form");
}

#[test]
fn a_scan_is_refused_unless_it_has_text() {
    let stamped = format!("{PHOTOGRAPH} BT (Scanned with an app) Tj ET");
    for pages in [&[PHOTOGRAPH, ""][..], &[&stamped, &stamped]] {
        check_refused("a.pdf", &saved(document(pages)), "is a scanned PDF");
    }
    check_refused("a.pdf", &saved(document(&["0 0 9 9 re f"])), "no text");
    check_refused("a.pdf", &saved(document(&["BT /Shapes 10 Tf <00410042> Tj ET"])), "which letters");
    let recognised = "This page was scanned, and then its letters were recognised.";
    check(&[&format!("{PHOTOGRAPH} BT 3 Tr ({recognised}) Tj ET")], recognised);
    check(&[PHOTOGRAPH, "BT (caption) Tj ET"], "caption");
}

#[test]
fn an_encrypted_one_is_read_only_if_it_opens_with_no_password() {
    let encrypted = |user_password| {
        let mut pdf = document(&["BT (secret) Tj ET"]);
        let (owner_password, permissions) = ("owner", Permissions::all());
        let version =
            EncryptionVersion::V2 { document: &pdf, owner_password, user_password, key_length: 128, permissions };
        let state = EncryptionState::try_from(version).unwrap();
        pdf.encrypt(&state).unwrap();
        saved(pdf)
    };
    check_refused("a.pdf", &encrypted("open sesame"), "is an encrypted PDF");
    assert_eq!(read_document("a.pdf", &encrypted("")).unwrap(), "secret");
}

#[test]
fn a_damaged_one_is_never_taken_for_whole() {
    let whole = document(&["BT (one) Tj ET", "BT (two) Tj ET"]);
    let page = whole.page_iter().last().unwrap();
    for lost in [page, whole.get_page_contents(page)[0]] {
        let mut pdf = whole.clone();
        pdf.objects.remove(&lost);
        check_refused("a.pdf", &saved(pdf), "missing");
    }
    let mut garbled = whole.clone();
    let content = garbled.get_object_mut(whole.get_page_contents(page)[0]).unwrap().as_stream_mut().unwrap();
    content.dict.set("Filter", "FlateDecode");
    check_refused("a.pdf", &saved(garbled), "damaged");
    check_refused("a.pdf", &saved(whole)[..900], "damaged");
    check_refused("a.pdf", &saved(document(&["/Loop Do"])), "contains itself");
}

#[test]
fn one_that_unpacks_to_too_much_is_refused() {
    let mut pdf = document(&[&" ".repeat(17 << 20)]);
    pdf.compress();
    check_refused("a.pdf", &saved(pdf), "unpacks");
    check_refused("a.pdf", &saved(document(&[&"/Form Do ".repeat(70_000)])), "unpacks");
}

proptest! {
    #[test]
    fn any_damage_gives_text_or_a_cause(changes in vec(any::<(Index, u8)>(), 1..9)) {
        let mut bytes = saved(document(&["BT (one) Tj /Mapped 9 Tf <0001> Tj ET /Form Do"]));
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        match read_document("a.pdf", &bytes) {
            Ok(text) => prop_assert!(text.contains(char::is_alphanumeric)),
            Err(cause) => prop_assert!(cause.contains("PDF"), "{}", cause),
        }
    }
}
