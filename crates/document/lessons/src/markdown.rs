//! A lesson's Markdown as HTML that is safe whoever wrote it.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html::push_html};

/// Raw HTML stays text, an image leaves only its description, and a link may lead only to a web
/// page or within the app. Headings all rank below the lesson's title.
pub fn markdown_to_html(markdown: &str) -> String {
    let mut link_is_kept = false;
    let safe = |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            link_is_kept = ["https://", "http://", "#"].iter().any(|start| dest_url.starts_with(start));
            link_is_kept.then_some(event)
        }
        Event::End(TagEnd::Link) => link_is_kept.then_some(event),
        Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
            Some(Event::Start(Tag::Heading { level: HeadingLevel::H3, id, classes, attrs }))
        }
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H3))),
        event => Some(event),
    };
    let mut html = String::new();
    push_html(&mut html, Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(safe));
    // The page's security policy forbids style attributes, which is how table cells are aligned.
    ["<th", "<td"].iter().fold(html, |html, cell| {
        html.replace(&format!("{cell} style=\"text-align: "), &format!("{cell} align=\""))
    })
}

#[cfg(test)]
mod tests {
    use super::markdown_to_html;

    #[test]
    fn nothing_in_a_lesson_can_run_or_fetch() {
        let html = markdown_to_html(
            "<b onclick=x>a</b> ![b](https://example.org/b.png) [c](javascript:x) [d](#lesson:d)",
        );
        assert_eq!(html, "<p>&lt;b onclick=x&gt;a&lt;/b&gt; b c <a href=\"#lesson:d\">d</a></p>\n");
    }

    #[test]
    fn tables_are_aligned_without_styles() {
        let html = markdown_to_html("| a |\n|--:|\n| b |");
        assert!(html.contains("<th align=\"right\">a") && html.contains("<td align=\"right\">b"), "{html}");
    }
}
