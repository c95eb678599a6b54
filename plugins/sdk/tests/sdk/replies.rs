use greenroom_plugin::{
    Call, Needs, Segment, Shaped, State,
    persona::{Persona, Prompt, Role, Scene},
    speech::Speech,
    testing::{self, json, prompt, scene},
};

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Echo {
    whole: bool,
}

impl Speech for Echo {
    fn needs(&self) -> Needs {
        if self.whole { Needs::WHOLE_REPLY } else { Needs::SEGMENTS }
    }

    fn speak(&self, _call: &Call, segment: Segment) -> Result<Shaped, String> {
        State::answering()?.set("heard", &segment.so_far());
        let Segment { before, returned, text, last } = segment;
        match text.as_str() {
            "stop" => Ok(Shaped::end("!")),
            "fail" => Err("no".into()),
            _ => Ok(format!("<{before}|{}|{text}|{last}>", returned.len()).into()),
        }
    }
}

impl Persona for Echo {
    fn shape_prompt(&self, _call: &Call, scene: &Scene, prompt: Prompt) -> Result<Prompt, String> {
        scene.state().set("system", &prompt.system);
        Ok(Prompt { system: scene.bot.name.clone(), ..prompt })
    }
}

fn spoken(whole: bool, segments: &[&str]) -> String {
    testing::speech::<Echo>(json!({ "whole": whole })).unwrap().speak(segments).unwrap()
}

#[test]
fn segments_come_as_the_host_gives_them() {
    assert_eq!(spoken(false, &["a", "", "b", ""]), "<|0|a|false><a|12|b|false><ab|26||true>");
    assert_eq!(spoken(false, &[]), "<|0||true>");
    assert_eq!(spoken(false, &["stop", "b"]), "!");
    assert_eq!(spoken(true, &["a", "b"]), "<|0|ab|true>");
}

#[test]
fn each_segment_is_a_call_of_its_own() {
    let mut echo = testing::speech::<Echo>("{}").unwrap();
    assert_eq!(echo.scene(scene("bram")).speak(&["a", "b", "fail", "c"]).unwrap_err(), "no");
    assert_eq!(echo.state("bram")["heard"], "ab");
}

#[test]
fn a_persona_changes_only_what_it_overrides() {
    let mut echo = testing::persona::<Echo>("{}").unwrap();
    let shaped = echo.prompt(prompt("Be kind.", &[("sam", "hi"), ("", "hello")])).unwrap();
    assert_eq!(shaped.system, "Ada");
    assert_eq!(shaped.lines.iter().map(|line| line.role).collect::<Vec<_>>(), [Role::User, Role::Assistant]);
    assert_eq!(echo.state("ada")["system"], "Be kind.");
    assert_eq!(echo.reply(&["One. ", "Two."]).unwrap(), "One. Two.");
}
