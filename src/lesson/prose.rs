//! Parses a lesson's Markdown into the block types that the panel draws.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::ParseError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SpanStyle {
    #[default]
    Plain,
    Strong,
    Emphasis,
    Code,
}

/// A run of text with one style.
pub type Span = (SpanStyle, String);

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Heading(Vec<Span>),
    Paragraph(Vec<Span>),
    /// The item's number, or `None` in a bulleted list, and its text.
    ListItem(Option<u64>, Vec<Span>),
    Code(String),
}

/// A lesson's text in one language.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose {
    pub title: String,
    pub body: Vec<Block>,
    pub hints: Vec<Vec<Block>>,
    /// Shown with the solution, and once the lesson is passed.
    pub solution_notes: Vec<Block>,
}

impl Prose {
    pub(super) fn parse(markdown: &str) -> Result<Self, ParseError> {
        let starts_with_title =
            matches!(Parser::new(markdown).next(), Some(Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })));
        let mut blocks = parse_blocks(markdown).into_iter();
        let Some(Block::Heading(title)) = blocks.next().filter(|_| starts_with_title) else {
            return Err((
                1,
                tr_static!(
                    "start with the lesson's title: `# Title`",
                    "最初の行に `# タイトル` の形で題名を書いてください"
                )
                .into(),
            ));
        };
        let mut prose = Self { title: to_plain_text(&title), ..Self::default() };
        let mut section = &mut prose.body;
        for block in blocks {
            let heading =
                if let Block::Heading(spans) = &block { to_plain_text(spans).to_lowercase() } else { String::new() };
            match heading.trim_end_matches(|c: char| c.is_numeric() || c.is_whitespace()) {
                "hint" | "ヒント" => section = prose.hints.push_mut(Vec::new()),
                "solution" | "解説" => section = &mut prose.solution_notes,
                _ => section.push(block),
            }
        }
        Ok(prose)
    }
}

pub fn to_plain_text(spans: &[Span]) -> String {
    spans.iter().map(|(_, text)| text.as_str()).collect()
}

/// Links and images become their text and URL, nested lists are flattened, and HTML is kept verbatim.
pub fn parse_blocks(markdown: &str) -> Vec<Block> {
    let (mut blocks, mut spans) = (Vec::new(), Vec::<Span>::new());
    let (mut style_stack, mut list_stack, mut item_number) = (Vec::new(), Vec::new(), None);
    // The URL of each open link or image, and the index of its first span.
    let mut links = Vec::new();
    for event in Parser::new(markdown) {
        let ends_text = matches!(
            event,
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::HtmlBlock)
                | Event::Start(Tag::List(_) | Tag::CodeBlock(_))
        );
        if ends_text && !spans.is_empty() {
            let spans = std::mem::take(&mut spans);
            blocks.push(match item_number.take() {
                Some(number) => Block::ListItem(number, spans),
                None => Block::Paragraph(spans),
            });
        }
        let style = style_stack.last().copied().unwrap_or_default();
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => spans.push((style, text.to_string())),
            Event::Code(code) => spans.push((SpanStyle::Code, code.to_string())),
            // Japanese has no spaces between words, so a soft break adds none.
            Event::SoftBreak if spans.last().is_some_and(|(_, text)| text.ends_with(|c| c >= '\u{3000}')) => {}
            Event::SoftBreak => spans.push((style, " ".into())),
            Event::HardBreak => spans.push((style, "\n".into())),
            Event::Start(Tag::Strong) => style_stack.push(SpanStyle::Strong),
            Event::Start(Tag::Emphasis) => style_stack.push(SpanStyle::Emphasis),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => drop(style_stack.pop()),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push((dest_url, spans.len()))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let link =
                    links.pop().filter(|(url, start)| !url.is_empty() && to_plain_text(&spans[*start..]) != **url);
                spans.extend(link.map(|(url, _)| (style, format!(" ({url})"))));
            }
            Event::Start(Tag::List(first)) => list_stack.push(first),
            Event::End(TagEnd::List(_)) => drop(list_stack.pop()),
            Event::Start(Tag::Item) => {
                item_number = list_stack
                    .last_mut()
                    .map(|next_number| std::mem::replace(next_number, next_number.map(|number| number + 1)));
            }
            Event::End(TagEnd::Item) => item_number = None,
            Event::End(TagEnd::Heading(_)) => blocks.push(Block::Heading(std::mem::take(&mut spans))),
            Event::End(TagEnd::CodeBlock) => {
                blocks.push(Block::Code(to_plain_text(&std::mem::take(&mut spans)).trim_end().into()))
            }
            _ => {}
        }
    }
    blocks
}
