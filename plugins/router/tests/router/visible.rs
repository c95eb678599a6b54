//! Only new, visible text addresses a bot.

use greenroom_plugin::router::Reason::*;

use crate::*;

#[test]
fn a_mention_addresses_wherever_it_is() {
    check_each(&["<@1> hi", "<@!1> hi", "I think <@1> is wrong", "<@1>", "hi<@1>"], because(Mention));
    check("<@&10001> hi", because(RoleMention));
    check("<@2><@1> hi", answers(["ada", "bram"]));
    check_each(
        &[
            "<@&777> hi",
            "@everyone hi",
            "@here hi",
            "<@11> hi",
            "<#1> hi",
            "<@+1> hi",
            "\\<@1> hi",
            "＜＠1＞ hi",
            "<@99999999999999999999999>",
            "<:ada:1>",
            "<a:ada:1>",
            "</ada:1>",
        ],
        silent(NotAddressed),
    );
}

#[test]
fn a_quote_does_not_address() {
    check_each(
        &[
            "> Ada, are you there?\nthat was yesterday",
            "> <@1> hi",
            "look:\n  > ada, hi",
            ">>> old\nAda, hi\n<@1>",
            "> one\n> ada, hi",
        ],
        silent(NotAddressed),
    );
    check_each(
        &[
            "> Bram, hi\nAda, what was that?",
            "ada, is 3 > 2",
            "ada, read this\n>>> bram, hi",
            ">_< ada, help",
            "> a ` tick\nada, hi `x`",
        ],
        answers(["ada"]),
    );
}

#[test]
fn code_does_not_address() {
    check_each(
        &[
            "`ada, hi`",
            "`<@1>`",
            "``a ` ada, hi``",
            "```\nAda, hi\n```",
            "see ```ada\n<@1>\n``` there",
            "```\n`x`\nada, hi\n```",
        ],
        silent(NotAddressed),
    );
    check_each(
        &[
            "```\nbram, hi\n```\nada, explain",
            "a stray ` tick. Ada, hi",
            "\\`x. Ada, hi \\`",
            "```\n> x``` ada, explain",
        ],
        answers(["ada"]),
    );
}

#[test]
fn a_link_does_not_address() {
    check_each(
        &[
            "https://example.com/?q=ada,hi",
            "<https://example.com/@ada>",
            "www.example.com/@ada",
            "[docs](https://example.com/@ada)",
            "[docs](<https://example.com> \"hi. Ada, hi\")",
            "HTTPS://example.com/!ada",
        ],
        silent(NotAddressed),
    );
    check_each(
        &[
            "seen https://example.com, ada?",
            "[Ada, look](https://example.com/bram)",
            "[a](https://example.com/x_(y)) ada, look",
        ],
        answers(["ada"]),
    );
}

#[test]
fn a_message_with_nothing_to_see_is_blank() {
    let home = Scene::shared().with_first(|ada| ada.at_home = true);
    let blanks = ["", " \n\t", "\u{200b}", "\u{2800}\u{3164}", "** **", "_ _", "||\u{200d}||", "\u{fe0f}\u{e0041}"];
    home.check_each(&blanks, silent(Blank));
    home.clone().replying_to(1).check_each(&blanks, silent(Blank));
    home.check_each(&["?", "`x`", "> quoted", "https://example.com", "🎉"], because(Home));
}

#[test]
fn attachments_forwards_and_embeds_are_content_but_no_address() {
    let extras: [fn(&mut Request); 3] = [
        |request| request.message.attachments.push("ada.png".into()),
        |request| request.message.has_forward = true,
        |request| request.message.has_embed = true,
    ];
    for extra in extras {
        let scene = Scene::shared().with(extra);
        scene.check("", silent(NotAddressed));
        scene.clone().with_first(|ada| ada.at_home = true).check("", because(Home));
        scene.by(PersonKind::FleetBot).check_each(&["<@1>", "<@1> done"], because(Mention));
    }
}
