//! A card as a PNG that SillyTavern opens.

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::ZlibEncoder};
use greenroom_domain::{
    ports::Image,
    spec::{Card, Narrator, Passage, Position},
};
use serde_json::{Value, json};

use crate::png::{self, Png, push_chunk};

/// Writes the card as V2 and as V3, on a plain picture unless `picture` is a PNG.
pub fn to_png(card: &Card, picture: Option<&Image>) -> Vec<u8> {
    let texts = [("chara", "chara_card_v2", "2.0"), ("ccv3", "chara_card_v3", "3.0")]
        .map(|(keyword, spec, version)| (keyword, STANDARD.encode(document(card, spec, version).to_string())));
    match picture.and_then(|picture| Png::read(&picture.bytes).ok()) {
        Some(png) => png.with_texts(&texts),
        None => png::finish(plain_picture(), &texts),
    }
}

fn document(card: &Card, spec: &str, version: &str) -> Value {
    let mut data = json!({
        "name": card.name,
        "description": card.description,
        "personality": card.personality,
        "scenario": card.scenario,
        "first_mes": card.greetings.first().map_or("", String::as_str),
        "mes_example": card.examples,
        "tags": card.tags,
    });
    let mut top = data.clone();
    for required in ["creator", "creator_notes", "character_version"] {
        data[required] = json!("");
    }
    data["nickname"] = json!(card.nickname);
    data["system_prompt"] = json!(card.system_prompt);
    data["post_history_instructions"] = json!(card.post_history_instructions);
    data["alternate_greetings"] = json!(card.greetings.get(1..).unwrap_or_default());
    data["group_only_greetings"] = json!(card.group_greetings);
    data["extensions"] = json!({ "talkativeness": "0.5", "fav": false });
    if let Some(Passage { text, position: Position::AtDepth(depth, narrator) }) = &card.note {
        let role = match narrator {
            Narrator::System => "system",
            Narrator::User => "user",
            Narrator::Character => "assistant",
        };
        data["extensions"]["depth_prompt"] = json!({ "prompt": text, "depth": depth, "role": role });
    }
    top["spec"] = json!(spec);
    top["spec_version"] = json!(version);
    top["data"] = data;
    top
}

/// One shade of green in the shape of a portrait, at one bit for each pixel. It lacks its end.
fn plain_picture() -> Vec<u8> {
    const WIDTH: u32 = 400;
    const HEIGHT: u32 = 600;
    let rows = vec![0; ((1 + WIDTH / 8) * HEIGHT) as usize];
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    // Writing to memory cannot fail.
    let pixels = encoder.write_all(&rows).and_then(|()| encoder.finish()).unwrap_or_default();

    let mut bytes = png::SIGNATURE.to_vec();
    push_chunk(&mut bytes, b"IHDR", &[&WIDTH.to_be_bytes()[..], &HEIGHT.to_be_bytes(), &[1, 3, 0, 0, 0]].concat());
    push_chunk(&mut bytes, b"PLTE", &[0x3f, 0x6b, 0x55]);
    push_chunk(&mut bytes, b"IDAT", &pixels);
    bytes
}
