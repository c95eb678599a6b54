//! `reposts`.

use std::time::Duration;

use greenroom_domain::spec::RepostSettings;

use crate::read::Field;

pub fn apply(field: &Field, reposts: &mut RepostSettings) {
    let table = field.table();
    table.set("pluralkit", &mut reposts.pluralkit, Field::flag);
    table.set("tupperbox", &mut reposts.tupperbox, Field::flag);
    table.set("pluralkit_url", &mut reposts.pluralkit_url, Field::base_url);
    let waits = Duration::from_millis(10)..=Duration::from_secs(60);
    table.set("wait", &mut reposts.wait, |field| field.duration_within(waits));
}
