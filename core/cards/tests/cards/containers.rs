//! PNG and CHARX, in and out.

use base64::{Engine, engine::general_purpose::STANDARD};
use greenroom_domain::ports::Image;

use crate::{files::*, versions::full, *};

fn named(name: &str) -> String {
    encoded(json!({ "name": name }))
}

fn with_assets(assets: Value) -> Packed {
    deflated("card.json", json!({ "spec": "chara_card_v3", "data": { "name": "Mira", "assets": assets } }).to_string())
}

#[test]
fn a_png_prefers_v3_in_any_letter_case() {
    let name = |texts: &[(&str, String)]| read_card(&png(texts)).unwrap().card.name;
    assert_eq!(name(&[("chara", named("Two")), ("CCv3", named("Three"))]), "Three");
    assert_eq!(name(&[("Comment", "hi".into()), ("Chara", named("Mira?").replace('=', "\r\n"))]), "Mira?");
}

#[test]
fn the_picture_stays_the_same_when_the_text_is_edited() {
    let other = ("Comment", "kept".to_string());
    let file = read_card(&png(&[other.clone(), ("chara", named("A")), ("ccv3", named("B"))])).unwrap();
    assert_eq!(file.picture, Some(Image { media_type: "image/png", bytes: png(&[other]).into() }));
}

#[test]
fn a_bad_png_is_refused_with_its_cause() {
    let good = png(&[("chara", named("Mira"))]);
    refused(read_card(&png(&[("character", named("Mira"))])), "is a PNG without a character card");
    refused(read_card(&good[..good.len() - 20]), "is a damaged PNG: it is cut short");
    refused(read_card(&png(&[("chara", "!?".into())])), "`chara` chunk that is not base64");
    refused(read_card(&png(&[("ccv3", STANDARD.encode("{"))])), "holds a card that is not valid JSON");
    refused(read_card(JPEG), "is a picture (image/jpeg) without a character card");
    let mut flipped = good.clone();
    flipped[good.len() - 20] ^= 1;
    refused(read_card(&flipped), "fails its checksum");
}

#[test]
fn a_charx_gives_its_main_icon_however_that_is_spelled() {
    for uri in ["embeded://art/me.jpg", "Embedded://art/me.jpg", "__asset:./art\\me.jpg"] {
        let assets = json!([
            { "type": "icon", "name": "other", "uri": "embeded://other.png" },
            { "type": "icon", "name": "main", "uri": uri },
        ]);
        let bytes = zip(&[stored("other.png", png(&[])), stored("art/me.jpg", JPEG), with_assets(assets)]);
        assert_eq!(read_card(&bytes).unwrap().picture, Some(Image { media_type: "image/jpeg", bytes: JPEG.into() }));
    }
}

#[test]
fn an_icon_that_is_elsewhere_leaves_no_picture() {
    for uri in ["ccdefault:", "https://example.invalid/me.png", "embeded://missing.png"] {
        assert_eq!(read_card(&zip(&[with_assets(json!([{ "type": "icon", "uri": uri }]))])).unwrap().picture, None);
    }
}

#[test]
fn a_json_card_may_carry_its_icon() {
    let icon = json!({ "type": "icon", "uri": format!("data:image/jpeg;base64,{}", STANDARD.encode(JPEG)) });
    let file = card(json!({ "data": { "name": "Mira", "assets": [icon] } })).unwrap();
    assert_eq!(&*file.picture.unwrap().bytes, JPEG);
}

#[test]
fn other_bytes_may_precede_the_zip() {
    for start in [&[][..], JPEG, &png(&[])] {
        let bytes = [start, &zip(&[stored("card.json", full().to_string())])].concat();
        assert_eq!(read_card(&bytes), card(full()));
    }
}

#[test]
fn a_bad_zip_is_refused_with_its_cause() {
    let good = || with_assets(json!([]));
    let check = |entry: Packed, cause| refused(read_card(&zip(&[entry])), cause);
    refused(read_card(&zip(&[good()])[..60]), "is a damaged zip");
    check(Packed { checksum: 1, ..good() }, "is a damaged zip: `card.json` fails its checksum");
    check(Packed { data: vec![0xff; 40], ..good() }, "is a damaged zip: `card.json`");
    check(Packed { path: "mira/card.json", ..good() }, "without `card.json` at its root");
    check(Packed { flags: 1, ..good() }, "password");
    check(Packed { method: 12, ..good() }, "other than deflate");
    check(stored("card.json", "[]"), "holds a `card.json` that holds a list");
}

#[test]
fn a_path_that_escapes_is_refused_even_if_unused() {
    for path in ["../me.png", "art/../../me.png", "..\\me.png", "/me.png", "C:\\me.png"] {
        let cause = format!("zip entry whose path escapes its folder: `{path}`");
        refused(read_card(&zip(&[with_assets(json!([])), stored(path, JPEG)])), &cause);
        let assets = json!([{ "type": "emotion", "uri": format!("embeded://{path}") }]);
        refused(read_card(&zip(&[with_assets(assets)])), "asset whose path escapes");
    }
    let link = Packed { mode: 0o120777, ..stored("me.png", "../me.png") };
    refused(read_card(&zip(&[with_assets(json!([])), link])), "is a link");
}

#[test]
fn a_zip_bomb_is_refused_whatever_size_it_declares() {
    let bomb = deflated("card.json", vec![b' '; 33 << 20]);
    let unused = Packed { path: "art.png", data: bomb.data.clone(), ..bomb };
    refused(read_card(&zip(&[with_assets(json!([])), unused])), "may be a zip bomb: `art.png`");
    refused(read_card(&zip(&[Packed { size: 100, ..bomb }])), "may be a zip bomb: `card.json`");
}

#[test]
fn a_written_card_reads_back_on_its_own_picture() {
    let written = card(full()).unwrap().card;
    let old = Image { media_type: "image/png", bytes: png(&[("ccv3", named("Old"))]).into() };
    let bytes = to_png(&written, Some(&old));
    let file = read_card(&bytes).unwrap();
    assert_eq!((file.card, &*file.picture.unwrap().bytes), (written, &*png(&[])));
    assert!(bytes.windows(10).any(|window| window == b"tEXtchara\0"));
}

#[test]
fn without_a_png_a_card_is_written_on_a_plain_picture() {
    let written = Card { name: "Mira".into(), ..Card::default() };
    let bytes = to_png(&written, None);
    assert_eq!(bytes, to_png(&written, Some(&Image { media_type: "image/jpeg", bytes: JPEG.into() })));
    assert_eq!(read_card(&bytes).unwrap().card, written);
}
