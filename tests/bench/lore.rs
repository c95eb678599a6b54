//! What a large lorebook adds to a turn, and how soon a saved card is live.

use std::time::{Duration, Instant};

use greenroom_rig::*;
use greenroom_stage::Activity;
use serde_json::{Value, json};

use crate::{
    BINARY,
    report::{Target, median, row},
};

const ENTRIES: usize = 2000;
const TURNS: usize = 60;
/// Enough to fill a prompt's history.
const WARM_UPS: usize = 25;
const SAVES: usize = 20;
/// Keeps the bots under Discord's 50 requests a second, and one turn's aftermath out of the next one's time.
const PAUSE: Duration = Duration::from_millis(100);

pub async fn measure() {
    let settings = json!({ "context_tokens": 16384 });
    let keys = |card| json!({ "card": card, "model_settings": settings });
    let mut rig =
        Rig::prepare(BINARY, json!({ "bots": { "ada": keys("with.json"), "bram": keys("without.json") } })).await;
    rig.save("with.json", card("Wren", "First.", true));
    rig.save("without.json", card("Finch", "First.", false));
    rig.start().await;

    // In turns, so that both meet the same machine.
    let (mut with, mut without) = (Vec::new(), Vec::new());
    for run in 0..WARM_UPS + TURNS {
        for (bot, channel, times) in [(ADA, LOBBY, &mut with), (BRAM, STUDY, &mut without)] {
            let place = run * 37 % ENTRIES;
            let took = turn(&rig, bot, channel, place).await;
            let is_told = rig.model.last_request().system().contains(&format!("Place{place} is"));
            assert_eq!(is_told, bot == ADA, "lore is active for the bot that has it");
            times.extend((run >= WARM_UPS).then_some(took));
        }
    }
    let limit = median(&mut without) + Duration::from_millis(5);
    row("Baseline: a turn with a card", without, Target::None);
    row("The same with a 2,000-entry lorebook, allowed 5 ms more", with, Target::Median(limit));

    for (measure, bot, file, name, has_book) in [
        ("Saved card to live", "Bram", "without.json", "Finch", false),
        ("Saved card with a 2,000-entry lorebook to live", "Ada", "with.json", "Wren", true),
    ] {
        let mut times = Vec::new();
        for run in 0..SAVES {
            let scenario = format!("This is version {run}.");
            let (card, began) = (card(name, &scenario, has_book), Instant::now());
            assert_eq!(rig.reloading(|rig| rig.save(file, card)).await["message"], "reloaded");
            times.push(began.elapsed());
            rig.ask(format!("{bot}, where are we?")).await;
            assert!(rig.model.last_request().system().contains(&scenario));
        }
        row(measure, times, Target::Worst(Duration::from_secs(1)));
    }
}

/// From a message that names three entries to its reply.
async fn turn(rig: &Rig, bot: u64, channel: u64, place: usize) -> Duration {
    tokio::time::sleep(PAUSE).await;
    let [second, third] = [700, 1400].map(|further| (place + further) % ENTRIES);
    let question =
        format!("<@{bot}> which is the safest way from Place{place} to the {second} stones, or Place{third}?");
    let mut feed = rig.stage.subscribe();
    rig.stage.say(channel, OPERATOR, question).unwrap();
    let began = Instant::now();
    let reply =
        async { while !matches!(feed.recv().await.unwrap(), Activity::Posted { author, .. } if author == bot) {} };
    tokio::time::timeout(DEADLINE, reply).await.expect("the bot answers");
    let took = began.elapsed();
    rig.rest().await;
    took
}

fn card(name: &str, scenario: &str, has_book: bool) -> String {
    let mut data = json!({
        "name": name,
        "description": "{{char}} keeps a lighthouse, and tells {{user}} about the coast. ".repeat(30),
        "scenario": scenario,
        "mes_example": "<START>\n{{user}}: Is it cold out there?\n{{char}}: Colder than you would like.\n".repeat(3),
        "post_history_instructions": "Answer briefly.",
    });
    if has_book {
        data["character_book"] = json!({ "entries": Vec::from_iter((0..ENTRIES).map(entry)) });
    }
    json!({ "spec": "chara_card_v2", "spec_version": "2.0", "data": data }).to_string()
}

/// Each has a word and a phrase for keys. One in twenty has a regex too, and one in four activates the next.
fn entry(number: usize) -> Value {
    let mut keys = vec![format!("Place{number}"), format!("the {number} stones")];
    keys.extend(number.is_multiple_of(20).then(|| format!(r"/\bwrecks? of {number}\b/i")));
    let neighbour = if number.is_multiple_of(4) { format!("Place{}", number + 1) } else { "the sea".into() };
    let history = "Ships have sheltered there for as long as {{char}} can remember. ".repeat(5);
    let content = format!("Place{number} is a harbour near {neighbour}. {history}");
    json!({ "keys": keys, "content": content, "enabled": true, "insertion_order": number, "position": "after_char" })
}
