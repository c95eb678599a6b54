//! English words that say little or nothing about a text's subject.

use std::{collections::HashMap, sync::LazyLock};

const STOP: &str = "a about above after again against all also am an and any are aren as at be because been before \
    being below between both but by could did didnt do does doesnt doing dont down during each either else even ever \
    for from had has have having he her here hers herself him himself his how i if im in into is isnt it its itself \
    ive just me might must my myself no nor not of off on once only onto or other our ours ourselves out over shall \
    she should so some such than that thats the their theirs them themselves then there these they this those \
    through to too under until up upon very was we were what whats when where whether which while who whom whose why \
    with would yet you your youre yours yourself \
    ah btw haha hahaha hello hey hi hm hmm idk lmao lol nah nope oh ok okay omg please pls tbh thanks thx u ugh uh um \
    ur wow yeah yep yes yo";

/// These may be a name or the point of a question, so they are kept.
const WEAK: &str = "actually ago already always anybody anyone anything anyway around ask asked away back bad best \
    better bit called came can come comes coming cool day days every everybody everyone everything exactly explain feel few \
    find fine forget forgot get gets getting give go goes going gone gonna good got great guess guys happen happened \
    help honestly idea keep kind kinda knew know knows last let like likes little long look looking lot made make \
    makes many may maybe mean mention mentioned more morning most much need needs never new next nice night now one \
    own people pretty probably put question quick quite real really recall remember remind right said same say says \
    see somebody someone something soon sorry still stuff sure take tell thank thing things think though thought \
    time times today told tomorrow tonight try trying us use used uses using wait wanna want wants way well went will \
    wonder wondering yesterday";

#[derive(Clone, Copy)]
pub(super) enum Common {
    Stop,
    Weak,
}

impl Common {
    pub(super) fn of(word: &str) -> Option<Self> {
        static WORDS: LazyLock<HashMap<&str, Common>> = LazyLock::new(|| {
            let listed = |words: &'static str, class| words.split(' ').map(move |word| (word, class));
            listed(STOP, Common::Stop).chain(listed(WEAK, Common::Weak)).collect()
        });
        WORDS.get(word).copied()
    }
}
