//! The markup that models leak into their text, as a table. To handle a new format, add a row.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// Hides everything up to the `Close` of the same pair.
    Open(Pair),
    Close(Pair),
    /// A closing tag in backticks, which reasoning may mention without ending.
    QuotedClose,
    /// Harmony's `final` channel.
    Answer,
    /// Any other Harmony channel.
    Aside,
    /// `Aside` at the start of a reply, from a server that drops special tokens.
    BareAside,
    OwnTurn,
    UserTurn,
    /// A turn of the system or a tool.
    OtherTurn,
    EndOfTurn,
    /// The head of a tool call, whose arguments follow in brackets.
    Call,
    /// The start of a tool call that is nothing but JSON.
    BareCall,
    /// Means nothing here.
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    Reasoning(usize),
    Machinery(usize),
    /// Around something to be remembered. Small models mix the closing tags up, so either will do.
    Kept {
        is_profile: bool,
    },
}

enum Delimiters {
    /// `<name>` to `</name>`, in any case, with or without attributes.
    Tag(&'static str),
    Between(&'static str, &'static str),
}
use Delimiters::{Between, Tag};

const REASONING: &[Delimiters] = &[
    Tag("(?:seed:|mm:)?think(?:ing)?"),
    Tag("thoughts?"),
    Tag("reasoning"),
    Tag("reflection"),
    Tag("scratch_?pad"),
    Tag("inner_monologue"),
    Between(r"\[THINK\]", r"\[/THINK\]"),
    Between("◁think▷", "◁/think▷"),
    Between(r"<\|channel>", r"<channel\|>"),
    Between(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    Between(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
];

/// Tool calls, their results, and echoes of the prompt.
const MACHINERY: &[Delimiters] = &[
    Tag("(?:seed:|minimax:)?tool_?call"),
    Tag("tool_calls"),
    Tag("tool_(?:use|code)"),
    Tag("tool_(?:response|result|output)s?"),
    Tag("function_?call"),
    Tag("function_(?:calls|results?|response)"),
    // Without a name, these two are ordinary placeholders.
    Between(r"<function(?:=| name=)[^<>\n]*>", "</function>"),
    Between(r"<invoke name=[^<>\n]*>", "</invoke>"),
    Between(r"<\|tool_(?:call|response)>", r"<tool_(?:call|response)\|>"),
    Between(r"<\|tool_calls_section_begin\|>", r"<\|tool_calls_section_end\|>"),
    Between(r"<\|tool_call_(?:begin|start)\|>", r"<\|tool_call_end\|>"),
    Between(r"<\|START_ACTION\|>", r"<\|END_ACTION\|>"),
    Between("<｜tool▁(?:calls|outputs)▁begin｜>", "<｜tool▁(?:calls|outputs)▁end｜>"),
    Between("<｜tool▁(?:call|output)▁begin｜>", "<｜tool▁(?:call|output)▁end｜>"),
    Between(r"\[TOOL_(?:CALL|REQUEST|RESULTS?)\]", r"\[(?:/|END_)TOOL_(?:CALLS?|REQUEST|RESULTS?)\]"),
    Between(r"\[INST\]", r"\[/INST\]"),
    Between(r"\[SYSTEM_PROMPT\]", r"\[/SYSTEM_PROMPT\]"),
    Between("<<SYS>>", "<</SYS>>"),
];

const KEPT: [(Delimiters, Pair); 2] =
    [(Tag("remember"), Pair::Kept { is_profile: true }), (Tag("discovery"), Pair::Kept { is_profile: false })];

/// What comes before a role's name in ChatML, Harmony, Llama, Granite and Gemma.
const TURN: &str = r"(?:<\|(?:im_start|start|start_header_id|start_of_role)\|>|<start_of_turn>|<\|turn>) ?";

/// Patterns over bytes. Of those that match at one place, the earliest here wins.
pub fn table() -> Vec<(String, Marker)> {
    let turn = |roles: &str| format!(r"{TURN}(?:{roles})|<(?:\||｜)(?i:{roles})(?:\||｜)>");
    let singles: [(&str, Marker); _] = [
        (r"`</[\w:]+>`", Marker::QuotedClose),
        (r"<\|channel\|> ?final|assistantfinal", Marker::Answer),
        (r"<\|channel\|>|assistant(?:analysis|commentary)", Marker::Aside),
        (r"analysis[A-Za-z]", Marker::BareAside),
        (&turn("assistant|model"), Marker::OwnTurn),
        (&turn("user|human"), Marker::UserTurn),
        (&turn("system|developer|tool|ipython|functions|observation"), Marker::OtherTurn),
        (r"<\|python_tag\|>", Marker::OtherTurn),
        (r"<\|(?:im_end|end|call|return|eo[tm]_id|endoftext|end_of_text)\|>", Marker::EndOfTurn),
        (r"<end_of_turn>|<turn\|>|<eos>|</s>|<｜end▁of▁sentence｜>", Marker::EndOfTurn),
        (r"(?:assistant )?(?:commentary |analysis )?to=(?:functions|browser|container)\.[\w.-]+", Marker::Call),
        (r"\[TOOL_CALLS\](?: ?[\w.-]+(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?)?|<\|tool_call\|>", Marker::Call),
        (r#"(?:functools)?(?:\[\s*)?\{\s*"(?:tool_calls|function_call)"\s*:"#, Marker::BareCall),
        (
            concat!(
                r#"(?:functools)?(?:\[\s*)?\{\s*(?:"type"\s*:\s*"function"\s*,\s*)?"#,
                r#""name"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)"\s*:"#
            ),
            Marker::BareCall,
        ),
        (r"<\|constrain\|> ?\w*|<s>|<bos>|<pad>|<start_of_turn>|<\|turn>|(?i:<think(?:ing)? ?/>)", Marker::Noise),
        (r"<\|[A-Za-z/][\w:./-]+\|>|<｜(?:\w|▁)+｜>", Marker::Noise),
    ];
    let pairs =
        (REASONING.iter().zip((0..).map(Pair::Reasoning))).chain(MACHINERY.iter().zip((0..).map(Pair::Machinery)));
    let pairs = pairs.chain(KEPT.iter().map(|(delimiters, pair)| (delimiters, *pair)));
    let paired = pairs.flat_map(|(delimiters, pair)| {
        let (open, close) = match delimiters {
            Tag(name) => (format!(r"(?i)<{name}(?: +[\w-]+=[^<>\n]*[^<>\n/])? ?>"), format!("(?i)</{name} ?>")),
            Between(open, close) => (open.to_string(), close.to_string()),
        };
        [(open, Marker::Open(pair)), (close, Marker::Close(pair))]
    });
    paired.chain(singles.map(|(pattern, marker)| (pattern.to_owned(), marker))).collect()
}
