//! Files embedded in a PDF. A file without any costs two look-ups, and only those that may be XML are decoded.

use std::collections::HashSet;

use hayro_syntax::object::{Array, Dict, Name, Stream};

use super::text_string;

pub struct Attachment {
    pub name: String,
    /// Empty if the stream cannot be decoded.
    pub bytes: Vec<u8>,
}

pub fn xml(catalog: &Dict<'_>) -> Vec<Attachment> {
    let mut specifications = dictionaries(catalog, "AF");
    specifications.extend(catalog.get::<Dict<'_>>("AF"));
    let tree = catalog.get::<Dict<'_>>("Names").and_then(|names| names.get::<Dict<'_>>("EmbeddedFiles"));
    let mut nodes = Vec::from_iter(tree);
    let mut visited = HashSet::new();
    while let Some(node) = nodes.pop() {
        if visited.insert(node.data().as_ptr()) {
            specifications.extend(dictionaries(&node, "Names"));
            nodes.extend(dictionaries(&node, "Kids"));
        }
    }
    let mut seen = HashSet::new();
    specifications
        .iter()
        .filter_map(xml_stream)
        .filter(|(_, stream)| seen.insert(stream.obj_id()))
        .map(|(name, stream)| Attachment { name, bytes: stream.decoded_data().unwrap_or_default().into_owned() })
        .collect()
}

fn dictionaries<'a>(parent: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
    parent.get::<Array<'a>>(key).map(|array| array.filter_iter().collect()).unwrap_or_default()
}

fn xml_stream<'a>(specification: &Dict<'a>) -> Option<(String, Stream<'a>)> {
    let files = specification.get::<Dict<'a>>("EF")?;
    let stream = files.get::<Stream<'a>>("F").or_else(|| files.get("UF"))?;
    let name = ["UF", "F"].iter().find_map(|key| text_string(&specification.get(key)?)).unwrap_or_default();
    let typed_xml = stream.dict().get::<Name<'_>>("Subtype").is_some_and(|kind| kind.ends_with(b"xml"));
    (typed_xml || name.to_ascii_lowercase().ends_with(".xml")).then_some((name, stream))
}
