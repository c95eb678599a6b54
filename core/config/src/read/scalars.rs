//! The kinds of single value. Each means the same in quotes or without.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

use url::Url;

use super::Field;
use crate::{
    limits::{self, MIB},
    report::AbsentFolder,
    sources::{ReadError, absolute},
    wording::{either, quoted, suggest},
};

/// In bytes, from 1KiB to 4GiB. `MB` is taken for `MiB`, as people mean it for memory.
pub fn parse_size(text: &str) -> Option<usize> {
    let text = text.trim().to_ascii_lowercase();
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit.trim() {
        "" | "b" => Some(1),
        "kb" | "kib" => Some(1 << 10),
        "mb" | "mib" => Some(MIB),
        "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes = digits.parse::<u64>().ok().zip(unit).and_then(|(count, unit)| count.checked_mul(unit));
    bytes.filter(|bytes| (1 << 10..=4 << 30).contains(bytes)).and_then(|it| it.try_into().ok())
}

impl<'a> Field<'a> {
    pub fn text(&self) -> Option<&'a str> {
        if self.is_null() {
            return self.refuse("has no value", "give it one; text that starts with `#` needs quotes");
        }
        self.scalar().or_else(|| {
            self.refuse("must be a single value", "if this is text with `: `, `[` or `{` in it, put it in quotes")
        })
    }

    /// Trimmed, on one line, and not blank.
    pub fn word(&self) -> Option<&'a str> {
        match self.text()?.trim() {
            "" => self.refuse("is blank", "give it a value, or remove it"),
            text if text.contains(char::is_control) => {
                self.refuse("has a line break or another control character", "write it on one line")
            }
            text => Some(text),
        }
    }

    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Option<T> {
        let written = self.word()?;
        options.iter().find(|(word, _)| self.is_word(word)).map(|(_, value)| *value).or_else(|| {
            let words: Vec<_> = options.iter().map(|(word, _)| *word).collect();
            self.refuse(format!("must be {}", either(&words)), suggest(written, &words))
        })
    }

    pub fn flag(&self) -> Option<bool> {
        match self.word()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => self.refuse("must be true or false", "write `true` or `false`"),
        }
    }

    /// A Discord id. It is read from its digits, as a float would have lost the last of them.
    pub fn id(&self) -> Option<u64> {
        let text = self.word()?;
        match text.parse() {
            Ok(id) if id > 0 && !text.starts_with('+') => Some(id),
            _ if text.contains(['.', 'e', 'E']) && text.parse::<f64>().is_ok() => self.refuse(
                "is a floating-point number, which cannot hold a Discord id",
                "copy the id from Discord again, and put it in quotes",
            ),
            _ if text.contains([',', ' ']) => {
                self.refuse("must be one Discord id", "write several as a list: `[1, 2]`")
            }
            _ => self.refuse(
                "must be a Discord id",
                "give the digits alone: turn on Developer Mode in Discord, then right-click and choose Copy ID",
            ),
        }
    }

    /// A limit, which zero would make senseless.
    pub fn count<T: TryFrom<u64>>(&self) -> Option<T> {
        self.whole(1..=u64::from(u32::MAX))
    }

    pub fn whole<T: TryFrom<u64>>(&self, range: RangeInclusive<u64>) -> Option<T> {
        let text = self.word()?.replace('_', "");
        // `1e6` and `8.0` are whole too, as far as a float is exact.
        let exact = |number: &f64| number.fract() == 0.0 && (0.0..9e15).contains(number);
        let float = || text.parse().ok().filter(exact).filter(|_| !text.ends_with(".000")).map(|it: f64| it as u64);
        match text.parse().ok().or_else(float) {
            Some(number) if number < *range.start() => self
                .refuse(format!("must be at least {}", range.start()), "raise it, or remove the key for the default"),
            Some(number) => T::try_from(number).ok().filter(|_| range.contains(&number)).or_else(|| {
                self.refuse(format!("must be at most {}", range.end()), "lower it, or remove the key for the default")
            }),
            None => self.refuse(
                format!("must be a whole number from {} up", range.start()),
                "write digits alone, with no commas, points or units",
            ),
        }
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Option<f64> {
        self.word()?.parse().ok().filter(|number| range.contains(number)).or_else(|| {
            let complaint = format!("must be a number from {} to {}", range.start(), range.end());
            self.refuse(complaint, "write one such as `0.8`, with a point")
        })
    }

    /// A plain decimal number, exactly, in units of its last of `places` digits after the point. It rounds up.
    pub fn decimal(&self, places: u32) -> Option<u64> {
        let text = self.word()?.replace('_', "");
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return self.refuse("must be a plain decimal number", "write one such as `2.50`, with no sign or currency");
        }
        let width = places as usize;
        let (kept, beyond) = fraction.split_at(fraction.len().min(width));
        let units = format!("{whole}{kept:0<width$}").parse::<u64>().ok();
        let units = units.map(|units| units.saturating_add(beyond.contains(|digit| digit != '0').into()));
        units
            .filter(|units| *units <= limits::AMOUNT * 10_u64.pow(places))
            .or_else(|| self.refuse(format!("must be at most {}", limits::AMOUNT), "lower it"))
    }

    pub fn duration(&self) -> Option<Duration> {
        self.above_zero(self.duration_or_zero()?)
    }

    pub fn duration_or_zero(&self) -> Option<Duration> {
        self.duration_up_to(limits::DURATION, "30 days")
    }

    pub fn duration_within(&self, range: RangeInclusive<Duration>) -> Option<Duration> {
        let [least, most] = [range.start(), range.end()].map(|limit| format!("{limit:?}"));
        let unit = |number: u32| if range.contains(&Duration::from_secs(number.into())) { "s" } else { "ms" };
        match self.word()?.parse() {
            Ok(number) => self.refuse("needs a unit", format!("write one, as in `{number}{}`", unit(number))),
            Err(_) => Some(self.duration_or_zero()?).filter(|duration| range.contains(duration)).or_else(|| {
                self.refuse(format!("must be from {least} to {most}"), "change it, or remove the key for the default")
            }),
        }
    }

    /// How long something is kept.
    pub fn age(&self) -> Option<Duration> {
        self.above_zero(self.duration_up_to(limits::AGE, "10 years")?)
    }

    fn above_zero(&self, duration: Duration) -> Option<Duration> {
        match duration {
            Duration::ZERO => self.refuse("must be longer than zero", "raise it, or remove the key for the default"),
            duration => Some(duration),
        }
    }

    fn duration_up_to(&self, limit: Duration, in_words: &str) -> Option<Duration> {
        let text = self.word()?;
        match humantime::parse_duration(text) {
            Ok(duration) if duration <= limit => Some(duration),
            Ok(_) => {
                self.refuse(format!("must be at most {in_words}"), "shorten it; minutes are written with a small `m`")
            }
            Err(_) if text.parse::<u32>().is_ok() => {
                self.refuse("needs a unit", format!("for seconds, write `{text}s`"))
            }
            Err(_) => self.refuse("must be a length of time", "write one such as `500ms`, `60s`, `5m` or `1h 30m`"),
        }
    }

    /// In bytes.
    pub fn size(&self) -> Option<usize> {
        parse_size(self.word()?).or_else(|| {
            self.refuse("must be a size from 1KiB to 4GiB", "write a whole number and a unit, as in `64MiB`")
        })
    }

    /// The size of some text that is held in memory.
    pub fn text_size(&self) -> Option<usize> {
        match self.size()? {
            size if size > limits::TEXT_BYTES => self.refuse("is over the limit of 16MiB", "lower it"),
            size => Some(size),
        }
    }

    /// An HTTP address that paths can be added to, with no trailing slash.
    pub fn base_url(&self) -> Option<String> {
        let text = self.word()?;
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        if text.contains(['@', '?']) {
            self.report.hide(text);
        }
        match url {
            None => self.refuse("must be a web address", "write it in full, starting with `http://` or `https://`"),
            Some(url) if !url.username().is_empty() || url.password().is_some() => self
                .refuse("has credentials in it", "remove them; a model's key belongs in a variable named by `key_env`"),
            Some(url) if url.query().is_some() || url.fragment().is_some() => self.refuse(
                "cannot have a `?` or `#` part",
                "remove it; a model's key belongs in a variable named by `key_env`",
            ),
            Some(url) => Some(url.as_str().trim_end_matches('/').into()),
        }
    }

    /// Relative to the file that holds this value.
    pub fn path(&self) -> Option<PathBuf> {
        let path = Path::new(self.word()?);
        match path.strip_prefix("~") {
            Ok(rest) => std::env::home_dir()
                .map(|home| home.join(rest))
                .or_else(|| self.refuse("starts with `~`, but there is no home folder", "write the path in full")),
            Err(_) => Some(self.beside(path)),
        }
    }

    /// In full.
    pub fn existing_folder(&self, remedy: &str) -> Option<PathBuf> {
        match self.path()? {
            path if self.report.files.is_folder(&path) => Some(absolute(&path)),
            _ => self.refuse(format!("names {}, which is not a folder", quoted(self.word()?)), remedy),
        }
    }

    /// In full. Others work in it, so it is on record only while it is not there.
    pub fn working_folder(&self) -> Option<PathBuf> {
        let path = absolute(&self.path()?);
        if !path.is_dir() && !self.report.files.is_folder(&path) {
            let message = format!("{} names {}, which is not a folder", self.key, quoted(self.word()?));
            let absent = AbsentFolder { path: path.clone(), site: self.site(), message };
            self.report.absent_folders.borrow_mut().push(absent);
        }
        Some(path)
    }

    pub fn beside(&self, path: impl AsRef<Path>) -> PathBuf {
        self.document.path.parent().unwrap_or(Path::new("")).join(path)
    }

    /// Of the file that holds this value, in full.
    pub fn folder(&self) -> PathBuf {
        let mut path = absolute(&self.document.path);
        path.pop();
        path
    }

    /// Reports that the file which this value names cannot be used.
    pub fn unreadable<T>(&self, error: &ReadError) -> Option<T> {
        let written = self.scalar().unwrap_or_default();
        let remedy = match error {
            ReadError::Missing if written.contains('\\') => "write the path with `/`",
            ReadError::Missing => "create it, or correct the path, which starts from this file's folder",
            _ => error.remedy(),
        };
        self.refuse(format!("names {}, which {error}", quoted(written)), remedy)
    }
}
