//! Tells what a recogniser probably heard right from what it may have made of a name.

use std::ops::Range;

use super::chatter::{BOT_CLOSURES, CLOSURES};
use super::grammar::*;
use super::speaking::*;
use super::{Word, WordSet};
use crate::text::{Text, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Familiarity {
    Unknown,
    /// Words with a meaning, which seldom stand apart from a sentence.
    Everyday,
    /// Perhaps a person in the room.
    GivenName,
    /// Words that often stand apart: "anyway", "you know", "guys".
    Conversational,
}

pub fn familiarity(text: &Text, tokens: Range<usize>) -> Familiarity {
    let own = &text.tokens[tokens];
    if is_conversational(own) {
        return Familiarity::Conversational;
    }
    let is_name = |token: &Token| GIVEN_NAMES.iter().any(|set| token.is(set));
    let mut words = own.iter().filter(|token| token.is_word());
    if !text.was_heard_as_word(own) && words.any(|token| !is_name(token) && !is_everyday(text, token)) {
        Familiarity::Unknown
    } else if own.iter().any(is_name) {
        Familiarity::GivenName
    } else {
        Familiarity::Everyday
    }
}

fn is_conversational(tokens: &[Token]) -> bool {
    let phrases =
        [&REMARKS_APART, &FORMS_OF_ADDRESS, &GREETINGS, &HAILS, &FILLERS, &TAILS, &APPEALS, &CLOSURES, &BOT_CLOSURES];
    let mut rest = tokens;
    while let Some(len) = phrases.iter().filter_map(|set| set.leads(rest)).max() {
        rest = &rest[len..];
        rest = &rest[rest.iter().take_while(|token| !token.is_word()).count()..];
    }
    rest.is_empty() || matches!(rest, [word] if rest.len() == tokens.len() && is_grammar(word.word))
}

fn is_grammar(word: Word) -> bool {
    #[rustfmt::skip]
    let sets = [
        &YOU, &SUBJECTS, &POINTERS, &OBJECTS, &DETERMINERS, &PREPOSITIONS, &SUBORDINATORS, &QUESTION_WORDS, &MODALS,
        &IS, &DOES, &PLURAL_AUXILIARIES, &ADVERBS, &OPENERS, &ORDERS, &PLAIN_VERBS, &CLAUSE_ENDS, &NUMBERS,
    ];
    sets.iter().any(|set| set.has(word))
}

fn is_everyday(text: &Text, token: &Token) -> bool {
    let sets = [&TRANSITIVE, &IRREGULAR_PAST, &STATES, &ROLES, &REMARKS_APART, &FORMS_OF_ADDRESS, &FILLERS, &HAILS];
    let is_listed = |stem: &str| {
        let word = Word::of(stem.as_bytes());
        is_grammar(word) || sets.iter().chain(&COMMON).any(|set| set.has(word))
    };
    let spelling = text.spelling(token);
    let stems =
        ["s", "'s", "es", "ed", "d", "er", "ly", "ing"].iter().filter_map(|ending| spelling.strip_suffix(ending));
    is_listed(spelling) || token.is(&GREETINGS) || stems.filter(|stem| stem.len() > 2).any(is_listed)
}

words!(
    REMARKS_APART = "you_know i_mean i_think i_guess i_know i_see you_see i_said i_say oh_no oh_well oh_my my_god
    a_little a_bit a_lot at_all at_least at_last after_all after_that as_well as_usual of_course in_fact in_a_way
    for_example for_instance for_real for_sure no_way not_really not_yet right_now so_far if_so if_not or_not by_then
    as_i_said like_i_said to_be_fair to_be_honest any_more anymore aha ahem ouch oops whoops yay yikes gosh jeez geez
    meh huh eh mhm mm ooh aw alas besides certainly however otherwise perhaps therefore meanwhile earlier lately luckily
    sadly ideally normally generally personally naturally obviously hopefully frankly absolutely second third next last
    either neither rather really guess lovely brilliant amazing interesting weird funny careful easy hurry pardon
    whatever whenever together forever monday tuesday wednesday thursday friday saturday sunday"
);
words!(NUMBERS = "two three four five six seven eight nine ten");
words!(
    FORMS_OF_ADDRESS = "guys folks people everybody everyone friends friend team gang kids kid boys boy girls girl
    ladies lady gentlemen sir madam ma'am miss mister doctor doc boss chief pal brother sister sis mom mum mommy mummy
    mama mother dad daddy papa father grandma grandpa granny nana son baby babe darling honey sweetie sweetheart love
    chat god"
);

// In parts, since the compiler sorts each by insertion.
static COMMON: [&WordSet; 4] = [&COMMON_A, &COMMON_D, &COMMON_L, &COMMON_R];
words!(
    COMMON_A = "able accept account across act address advice afraid age ago aid aim air alarm album allow along amount
    angry animal ankle annoy apart apple area arena argue arm army arrive arrow art article aside asleep attack aunt
    author auto average avoid award bag bake ball banana band bank bar barrel base basket bath battery battle beach bean
    bear beautiful bed beef beer begin bell belly belt bench berry big bike bill bird birthday bit bite bitter black
    blank blanket blood blow blue board boat body boil bone bonus book boot border bore borrow bottle bottom bowl box
    brain branch brand brave bread breakfast breath brick bridge brief bright broom brown brush bucket budget bug burn
    bus business butter button cabin cable cake calendar calm camera camp candle candy cap car card care carpet carrot
    carry case cash castle ceiling cell center centre chain chair chance change channel chapter charge cheap cheese
    cherry chicken child children chocolate choice church cinema circle city class clean clear clever click climb clock
    close clothes cloud club coast coat code coffee coin cold collar college color colour comment common company
    computer control cook copy corner cost cotton couch country couple course cousin cover cow crash crazy cream credit
    crew cross crowd cry cup customer cut"
);
words!(
    COMMON_D = "daily damage dance danger dark data date day deal death decide deep delay dentist desert design desk
    detail die diet different difficult dinner direct dirty dish distance dollar door double doubt dozen dragon drama
    dream dress drink drive drop dry duck dust duty ear early earth east eat edge effort egg elbow eleven empty end
    enemy energy engine enjoy enter equal era error escape event evil exam example excuse exit expect extra eye face
    fact fall false family famous fan far farm fast fat fault favor fear feature fee feed feel feet fellow fence fever
    few field fifty fight file fill film final finger fire fish fit flag flat flight floor flower fly focus fold food
    foot force forest fork form forty forward frame free fresh fridge front fruit full fun future game garage garden gas
    gate gather general gentle gift glad glass goal gold grab grade gram grand grass gray grey ground group grow guest
    guitar gun habit hair half hall hammer hand handle hang happen hard hat head health heart heat heavy hero hide high
    hill history hit hole holiday home honest horse hospital hot hotel hour house huge human hundred hungry hurt ice ill
    image important inch internet iron island issue item jacket joke journey juice jump key kill kind kiss kitchen knee
    knife knock"
);
words!(
    COMMON_L = "label ladder lake lamp land laptop large late laugh law layer lazy lead leaf leather leg lemon less
    lesson letter level library lid lie life lift light limit line lion lip little living load local lock long loose
    lose loud low lucky lunch machine mad magic mail main major manage manner many map marble market marry master match
    meal measure meat medal media medicine medium member memory menu mess metal meter method middle mild mile milk
    million mind mine minor minus minute mirror mistake mix model modern moment money monkey month mood moon most motor
    mountain mouse mouth move movie mud music nail narrow nation nature nearly neat neck needle neighbor nervous net
    noise none noon normal north nose note notice novel number nurse ocean odd offer office oil onion opera option
    orange order outside oven pack page pain paint pair pan panel paper parent park part party pass past pasta path pay
    peace pen pencil perfect period person pet phone photo piano picture pie piece pig pillow pin pink pipe pity pizza
    place plain plane planet plant plastic plate plenty pocket poem police pool pop port possible pot potato pound power
    practice prepare present press pretty price print private prize program project promise proud public pure purple
    push puzzle quarter quick quiet quit quite quote"
);
words!(
    COMMON_R = "rabbit race radio rail rain raise random range rare rate reach reason recent recipe record relax rent
    repair repeat rest result return rice ride ring rise risk road rock role roof room root rope rough round route row
    rubber rude rule rush sad salad salary sale salt sample sand sauce save scale scene school science score screen sea
    season seat secret section sense series serious serve server service several shade shake shall shame shape sharp
    sheet shelf shell shine ship shirt shock shoe shoot shop short shoulder shout shower sick side sight sign signal
    silence silent silly silver similar simple single sink sit size skill skin sleep slide small smart smell smile smoke
    snow soap sock soda sofa soft solar song sort soul soup south space spare speak special speed spell spend spirit
    spoon sport spot spring square stage stair station steal steam steel step stick stomach store story straight strange
    street strong student study stuff stupid style subject sudden sugar suit sun super supper surprise swim switch
    system table tail tall tape task taste tax taxi tea teeth tennis terrible theory thick thin thing thirty thousand
    throw ticket tidy tie tiger tight time tiny tip tired title toast toe toilet tomato tone tool tooth top topic total
    touch tough tour towel tower town toy track trade traffic train travel tree trick trip trouble truck truth twelve
    twenty twice ugly uncle unit useful valley value van very video view village visit voice volume wall war warm wash
    waste water wave way weak wear weather wedding week weekend weight west wet wheel white whole wide wild win wind
    window wine wing wire wise woman women wonder wood word world worry worth yard year yellow young zero zone"
);

static GIVEN_NAMES: [&WordSet; 2] = [&NAMES_A, &NAMES_K];
words!(
    NAMES_A = "aaron abby adam adrian ahmed aidan alan albert alex alexa alexander ali alice alicia alison amanda amy
    ana andrea andrew andy angela ann anna anne annie anthony ashley austin ava barbara barry becky bella ben benjamin
    beth betty billy bobby brad brandon brenda brian bruce carl carla carlos carol caroline catherine charles charlie
    charlotte chloe chris christian christina christine christopher cindy claire colin connor craig dan dana daniel
    danny dave david debbie dennis derek diana diane don donald donna doug dylan ed eddie edward eleanor elizabeth ella
    ellen ellie emily emma eric erica erin ethan eva evan fred gabriel gary george gina gordon graham greg hannah harry
    helen henry ian isaac isabel jackie jacob jake james jamie jan jane janet jason jean jeff jen jennifer jenny jeremy
    jerry jess jessica jill jim jimmy joan joanna joe joel john johnny jonathan jordan jose joseph josh joshua juan judy
    julia julian julie justin"
);
words!(
    NAMES_K =
        "karen kate katie kathy keith kelly ken kevin kim kyle larry laura lauren lee leon leslie lewis liam linda
    lisa liz logan louis louise lucas lucy luis luke maggie marco margaret maria marie mario martha martin mary matt
    matthew maya megan melissa mia michael michelle mike mohammed molly monica nancy natalie nathan neil nicholas nicole
    nina noah oliver olivia omar owen pam patricia patrick paul paula pete peter phil philip rachel rebecca richard rick
    rita robert roger ron ross roy russell ruth ryan sally sam samantha samuel sandra sara sarah scott sean sharon siri
    sofia sophia sophie stephanie stephen steve steven susan tara ted teresa terry thomas tim tina toby todd tom tommy
    tony tracy tyler vanessa victoria vincent walter wendy william zach zoe"
);
