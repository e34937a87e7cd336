//! An XML element that knows its path, and the small path language of `Syntax`.

use roxmltree::{Document, Node};
use unicode_normalization::UnicodeNormalization;

use crate::domain::Evidence;

#[derive(Clone)]
pub struct Element<'a> {
    pub node: Node<'a, 'a>,
    /// Local names from the root, with a position wherever a name repeats.
    pub path: String,
}

impl<'a> Element<'a> {
    pub fn root(document: &'a Document) -> Self {
        let node = document.root_element();
        Self { node, path: format!("/{}", node.tag_name().name()) }
    }

    /// The elements at `path`: local names joined by `/`, where a step may be `A|B` or `*`.
    pub fn all(&self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self.clone()], |found, step| found.iter().flat_map(|at| at.children(step)).collect())
    }

    /// The elements with text at the first of the space-separated `paths` that has any.
    pub fn filled(&self, paths: &str) -> Vec<Self> {
        let with_text = |path| self.all(path).into_iter().filter(|found| !found.text().is_empty()).collect::<Vec<_>>();
        paths.split_whitespace().map(with_text).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub fn first(&self, paths: &str) -> Option<Self> {
        self.filled(paths).into_iter().next()
    }

    /// The text at `paths`, or an empty string.
    pub fn text_at(&self, paths: &str) -> String {
        self.first(paths).map(|found| found.text()).unwrap_or_default()
    }

    /// All of its own text, even where a comment cuts it in two, with white space collapsed and accents composed.
    pub fn text(&self) -> String {
        let text: String = self.node.children().filter(Node::is_text).filter_map(|part| part.text()).collect();
        text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
    }

    pub fn evidence(&self) -> Evidence {
        Evidence::Xml { path: self.path.clone(), text: self.text() }
    }

    fn children(&self, step: &str) -> Vec<Self> {
        let wanted = |child: &Node| step.split('|').any(|name| name == "*" || name == child.tag_name().name());
        let nodes: Vec<Node> = self.node.children().filter(Node::is_element).filter(wanted).collect();
        let repeats = nodes.len() > 1 && step != "*";
        let children = nodes.into_iter().zip(1..).map(|(node, position)| {
            let path = format!("{}/{}", self.path, node.tag_name().name());
            Self { node, path: if repeats { format!("{path}[{position}]") } else { path } }
        });
        children.collect()
    }
}
