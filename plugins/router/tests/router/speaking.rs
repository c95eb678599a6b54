//! Speaking to a bot against speaking about it.

use crate::*;

#[test]
fn a_name_that_opens_a_sentence_and_is_set_off_addresses() {
    check_each(
        &[
            "Ada, what time is it?",
            "ada: run the tests",
            "Ada - any luck?",
            "Ada — look at this",
            "Ada! It broke again",
            "Ada?",
            "ada",
            "Ada... are you sure",
            "ok so ada, what now",
            "The build is red. Ada, why?",
            "one more thing\nada, check the logs",
            "- ada: write the notes",
            "# Ada, read this",
            "btw ada, it's merged",
            "😅 ada, I broke it",
            "Ada, the build failed, is it my fault?",
            "Ada, the deploy is stuck, keeps timing out",
        ],
        answers(["ada"]),
    );
}

#[test]
fn a_greeting_addresses() {
    Scene::shared().after_questions().check_each(
        &[
            "hey ada what's up",
            "hi Ada",
            "heyyy ada",
            "Hello, Ada!",
            "good morning ada",
            "morning ada ☀",
            "yo ada",
            "gm ada",
            "oh hey ada, long time",
            "thanks ada",
            "that did it thank you ada",
            "sorry ada my mistake",
            "welcome back Ada",
            "come on ada",
            "hi there ada",
            "good bot ada",
            "nice one ada",
            "question for ada: why is it slow",
            "no ada that's not it",
            "hola ada",
            "say hi ada",
        ],
        answers(["ada"]),
    );
}

#[test]
fn a_trailing_name_addresses() {
    check_each(
        &[
            "what do you think, Ada?",
            "what do you think ada",
            "thoughts ada?",
            "any ideas ada",
            "you there ada?",
            "are you sure ada",
            "is that right ada?",
            "can you check the logs ada",
            "what's the weather ada",
            "how are you ada",
            "what about you ada",
            "that makes no sense, ada",
            "tell me a joke ada",
            "I love you ada",
            "let me know ada",
            "help me out ada",
            "wake up ada",
            "what are you doing ada",
            "where did you find that, ada lol",
            "that was fast, Ada 😄",
            "try again ada",
            "explain this please ada",
            "is the deploy done ada?",
        ],
        answers(["ada"]),
    );
}

#[test]
fn a_name_in_mid_sentence_addresses_when_it_has_no_part_in_it() {
    check_each(
        &[
            "so tell me, Ada, why did it fail",
            "I think, Ada, that you are wrong",
            "it failed again ada can you look",
            "I'm stuck, ada what should I try",
            "before I forget ada, send the notes",
            "quick one: ada can you merge it",
            "that's odd - ada do you see it too",
            "if you have time, Ada, look at the queue",
        ],
        answers(["ada"]),
    );
}

#[test]
fn chat_needs_no_comma() {
    check_each(
        &[
            "ada what's up",
            "ada can you check",
            "ada could u look at this",
            "ada do you know why",
            "ada did you see that",
            "ada are you there",
            "ada is the build green?",
            "ada is the server up",
            "ada is it done",
            "ada is there a backup",
            "ada is python faster than go?",
            "ada does this look right",
            "ada did the tests pass",
            "ada has anyone replied",
            "ada should I restart it",
            "ada will it rain",
            "ada please summarise",
            "ada help",
            "ada tell me a joke",
            "ada just pick one",
            "ada don't do that",
            "ada you're wrong",
            "ada i need a hand",
            "ada the build broke",
            "ada tests are failing",
            "ada thoughts?",
            "ada quick question",
            "ada weather in oslo",
            "ada status",
            "ada let's go",
            "ada why",
            "ada in your opinion which is better",
            "ada refactor the parser",
            "ada still there?",
            "ada `cargo test` fails",
            "ada https://example.com/log",
        ],
        answers(["ada"]),
    );
}

#[test]
fn a_subject_is_not_addressed() {
    check_each(
        &[
            "ada is wrong",
            "Ada is the best",
            "ada is down?",
            "ada is broken again?",
            "ada was right",
            "Ada said it's fine",
            "ada thinks so",
            "ada crashed",
            "ada just told me",
            "ada always does that",
            "ada can do that",
            "ada can't read images",
            "ada will know",
            "ada should be back soon",
            "ada has the answer",
            "ada did it",
            "ada doesn't like me",
            "ada keeps timing out",
            "ada and I talked",
            "Ada Lovelace wrote the first program",
            "ada being weird again",
            "hey ada is down",
            "sorry, ada was offline",
            "well, Ada said no",
            "ok so ada broke it",
            "Ada, our newest bot, is slow",
            "Ada (the bot) said so",
            "ada in the other channel said no",
            "ada compliance is hard",
            "ada vs bram",
        ],
        nobody(),
    );
}

#[test]
fn an_object_is_not_addressed() {
    check_each(
        &[
            "ask ada",
            "ask ada, she knows",
            "I asked Ada what she thinks",
            "can you ping ada?",
            "can you poke ada",
            "have you met ada?",
            "where is ada",
            "is that ada?",
            "what do you think of ada?",
            "what about ada",
            "I agree with Ada.",
            "thanks to ada it works",
            "say hi to ada",
            "tell ada you are done",
            "restart ada",
            "how do I set up ada",
            "did anyone try ada",
            "I'm learning Ada",
            "my favourite bot, Ada",
            "owner: ada",
            "I tried Pascal, Ada, Fortran and C",
            "I think ada is right",
            "does ada know?",
            "if ada can do it, fine",
            "the countess, as usual",
            "this morning ada crashed",
            "they call it ada",
        ],
        nobody(),
    );
}

#[test]
fn a_possessive_is_not_addressed() {
    check_each(
        &[
            "Bram's build broke",
            "Ada’s answer was better",
            "ada's wrong",
            "hey, Ada's back",
            "ada'll know",
            "Ada and Bram's plan, in short",
        ],
        nobody(),
    );
}

#[test]
fn reported_words_do_not_address() {
    check_each(
        &[
            "I typed \"ada, help\" and nothing happened",
            "he said, “hey Ada, wake up”",
            "\"Ada\" is a nice name",
            "try 'ada, status' next time",
        ],
        nobody(),
    );
    check("\"Ada, come here,\" she said", answers(["ada"]));
    check("what does \"idempotent\" mean, ada?", answers(["ada"]));
}

#[test]
fn one_bot_can_be_asked_about_another() {
    check("Bram, what did Ada say?", answers(["bram"]));
    check("bram is ada right?", answers(["bram"]));
    check("Bram, Ada says it's broken", answers(["bram"]));
    check("do you agree with Ada, Bram?", answers(["bram"]));
    check("Ada is wrong. Bram, your turn", answers(["bram"]));
    check("I asked Ada, Bram what do you think", answers(["bram"]));
    check("bram ask ada", answers(["bram"]));
    check("Bram, tell Ada to stop", answers(["bram"]));
    check("Bram, Ada and I are leaving", answers(["bram"]));
    check("Bram, hope you're well", answers(["bram"]));
}

#[test]
fn a_list_addresses_everyone_in_it() {
    check_each(
        &[
            "Ada and Bram, pick one",
            "ada & bram: thoughts?",
            "ada, bram, go",
            "ada bram what do you think",
            "ada/bram can you look",
            "hey ada and bram",
            "what do you think, Ada and Bram?",
            "ada or bram, whoever is free",
            "ada and bram pick one",
            "Ada, write it. Bram, review it.",
            "thanks ada, and bram can you deploy",
            "<@1> and bram, go",
        ],
        answers(["ada", "bram"]),
    );
    check_each(
        &["Ada, Bram and Hope, introduce yourselves", "ada, bram, and hope: vote", "morning ada, bram, hope"],
        answers(["ada", "bram", "hope"]),
    );
    check_each(&["Sam and Ada, pick one", "Ada and Sam, pick one"], answers(["ada"]));
}

#[test]
fn a_list_can_be_talked_about() {
    check_each(
        &[
            "Ada and Bram are both down",
            "ada and bram disagree",
            "Ada, Bram and Hope were offline",
            "I tried ada, bram and hope",
            "compare ada and bram",
            "ada and bram have the same model",
            "who is faster: ada and bram or us",
        ],
        nobody(),
    );
}

#[test]
fn a_summons_follows_the_same_rules() {
    check_each(
        &[
            "all bots, report in",
            "All agents: status",
            "all bots say hi",
            "hey all bots",
            "every bot introduce yourself",
            "all bots please stand by",
            "calling all agents",
            "to all bots: be brief",
            "what do you think, all bots?",
            "all bots what is your model",
            "all agents give me a number",
            "ALL BOTS ROLL CALL",
        ],
        answers(["ada", "bram", "hope"]),
    );
    check_each(
        &[
            "are all bots this slow?",
            "all bots are down",
            "all bots make mistakes",
            "every bot has a token",
            "I muted all bots",
            "not all agents agree",
            "every bot I tried was bad",
            "all bots say the same thing",
            "install bots",
            "all bots need a restart",
        ],
        nobody(),
    );
}

#[test]
fn a_request_may_drop_its_subject_or_verb() {
    check_each(
        &[
            "ada got any tips for rust",
            "ada need your help",
            "ada ever been to paris?",
            "ada and make it short",
            "ada logs please",
            "ada would love your take",
            "ada does python have generics",
            "ada can cats eat cheese?",
            "ada has it finished",
        ],
        answers(["ada"]),
    );
    check_each(
        &["ada down again?", "ada not working for me", "ada too", "ada can draw cats?", "ada does good work"],
        nobody(),
    );
}

#[test]
fn a_name_after_a_complete_remark_addresses() {
    check_each(
        &[
            "that's hilarious ada",
            "nice try ada",
            "happy friday ada",
            "i need your help ada",
            "what time is it ada",
            "any update on the deploy ada",
            "that's not what i asked ada",
            "I fixed the bug ada",
        ],
        answers(["ada"]),
    );
    check_each(
        &[
            "good old ada",
            "that's so ada",
            "it's probably ada",
            "did you try the new ada",
            "who said that, ada or bram?",
            "our bots (ada, bram) are down",
            "hope, faith and love",
            "hope work goes well",
        ],
        nobody(),
    );
}

#[test]
fn work_can_be_shared_out_in_one_sentence() {
    check_each(
        &["ada take the backend and bram take the frontend", "ada you write, bram you review", "ada, bram, standup"],
        answers(["ada", "bram"]),
    );
    check("my brother and bram talk a lot", nobody());
    check("can all bots please say hi", answers(["ada", "bram", "hope"]));
}
