//! The script that `plait up` runs when no model is set: three requests on one small site.

use std::time::Duration;

use serde_json::json;

use crate::{Conversation, Reply};

pub const SITE: [(&str, &str); 2] =
    [("index.html", include_str!("index.html")), ("style.css", include_str!("style.css"))];

/// Each chat's title and message. The links that the first two add merge by themselves, but their slogans conflict.
pub const CHATS: [(&str, &str); 3] = [
    ("Menu", "Add a menu page and link to it."),
    ("Visit", "Add a page with our opening hours and link to it."),
    ("Colours", "Make the colours warmer."),
];

const NOT_A_MODEL: &str = "I am Plait's scripted stand-in, not a model, so I can only play the three chats of `plait demo`. \
    For a real one, start Plait with PLAIT_MODEL=anthropic/NAME and ANTHROPIC_API_KEY, or PLAIT_MODEL=openai/NAME and \
    OPENAI_API_KEY.";
const SLOGAN: &str = "Bread worth waking up for.";
const HOME_LINK: &str = "      <a href=\"index.html\">Home</a>\n";

pub fn reply(conversation: &Conversation) -> Reply {
    let word_pause = Duration::from_millis;
    if let Some(reply) = keep_both_sides(conversation) {
        return reply.paced(word_pause(40));
    }
    // Whatever was said last decides, so that an earlier demo message is not played again.
    let chat = conversation.latest(|text| Some(CHATS.iter().position(|(_, message)| text.ends_with(message))));
    match chat {
        _ if !conversation.offers_tools() => {
            Reply::say(chat.and_then(|(chat, _)| chat).map_or("NONE", |chat| CHATS[chat].0))
        }
        Some((Some(0), 0)) => {
            add_page("Menu", "Sourdough, rye and cinnamon buns, baked every morning.").paced(word_pause(60))
        }
        Some((Some(1), 0)) => add_page("Visit", "Open Tuesday to Sunday, from 7 to 3.").paced(word_pause(140)),
        Some((Some(2), 0)) => Reply::say("I will move the palette from cool blue to cream and terracotta.")
            .call("edit_file", json!({"path": "style.css", "old": "#f4f7fb", "new": "#fdf6ec"}))
            .call("edit_file", json!({"path": "style.css", "old": "#1d4ed8", "new": "#a8431c"}))
            .paced(word_pause(90)),
        Some((Some(_), _)) => Reply::say("That is done.").paced(word_pause(60)),
        _ => Reply::say(NOT_A_MODEL).paced(word_pause(10)),
    }
}

fn add_page(title: &str, words: &str) -> Reply {
    let path = format!("{}.html", title.to_lowercase());
    let page = SITE[0].1.replace("Corner Bakery", title).replace(SLOGAN, words);
    let link = format!("{HOME_LINK}      <a href=\"{path}\">{title}</a>\n");
    Reply::say(format!("I will write the {title} page and announce it on the home page."))
        .call("write_file", json!({"path": path, "content": page}))
        .call("edit_file", json!({"path": "index.html", "old": HOME_LINK, "new": link}))
        .call("edit_file", json!({"path": "index.html", "old": SLOGAN, "new": words}))
}

/// While a conflict is the last thing said: reads the marked files, then rewrites them without the markers.
pub fn keep_both_sides(conversation: &Conversation) -> Option<Reply> {
    let (notice, responses) = conversation.latest(Some)?;
    let (_, list) = notice.rsplit_once("Your changes cannot be merged yet").filter(|_| notice.ends_with("</plait>"))?;
    let marked = list.lines().filter(|line| line.contains("conflict markers"));
    let paths = marked.filter_map(|line| Some(line.strip_prefix("- ")?.split_once(": ")?.0));
    Some(match responses {
        0 => paths.fold(Reply::say("Another chat changed the same lines."), |reply, path| {
            reply.call("read_file", json!({"path": path}))
        }),
        1 => paths.zip(conversation.last_results()).fold(
            Reply::say("I will keep both changes."),
            |reply, (path, text)| {
                let is_marker =
                    |line: &&str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
                let content: String = text.split_inclusive('\n').filter(|line| !is_marker(line)).collect();
                reply.call("write_file", json!({"path": path, "content": content}))
            },
        ),
        _ => Reply::say("Both changes are in."),
    })
}
