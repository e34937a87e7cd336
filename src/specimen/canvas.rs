//! Draws text, lines and boxes into a PDF, in points from the top-left corner. The same calls give the same bytes.

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, dictionary};

/// A line for each standard font: its name, then the advance of each Windows-1252 code from 32 up.
const WIDTHS: &str = include_str!("widths.txt");
const ATTACHMENT_NAME: &str = "factur-x.xml";

pub type Colour = [f32; 3];
pub const BLACK: Colour = [0.1, 0.1, 0.1];
pub const GREY: Colour = [0.4, 0.4, 0.4];
pub const PALE: Colour = [0.94, 0.94, 0.95];
pub const WHITE: Colour = [1.0, 1.0, 1.0];

#[derive(Clone, Copy)]
pub enum Family {
    Helvetica,
    Times,
    Courier,
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub family: Family,
    pub size: f32,
    pub bold: bool,
    pub colour: Colour,
}

impl Pen {
    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn sized(self, size: f32) -> Self {
        Self { size, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    fn font(self) -> usize {
        self.family as usize * 2 + usize::from(self.bold)
    }
}

pub struct Canvas {
    pub width: f32,
    pub height: f32,
    /// The page being drawn on, counted from 0.
    pub page: usize,
    pages: Vec<Vec<Operation>>,
    fonts: Vec<(&'static str, Vec<f32>)>,
}

impl Canvas {
    pub fn new([width, height]: [f32; 2]) -> Self {
        let fonts = WIDTHS.lines().filter_map(|line| line.split_once(' '));
        let fonts = fonts.map(|(name, widths)| (name, widths.split(' ').map(|width| width.parse().unwrap()).collect()));
        Self { width, height, page: 0, pages: vec![Vec::new()], fonts: fonts.collect() }
    }

    pub fn add_page(&mut self) {
        self.page = self.pages.len();
        self.pages.push(Vec::new());
    }

    pub fn measure(&self, text: &str, pen: Pen) -> f32 {
        let widths = &self.fonts[pen.font()].1;
        encode(text).iter().map(|&code| widths[usize::from(code) - 32]).sum::<f32>() * pen.size / 1000.0
    }

    pub fn wrap(&self, text: &str, width: f32, pen: Pen) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut() {
                Some(line) if self.measure(&format!("{line} {word}"), pen) <= width => *line += &format!(" {word}"),
                _ => lines.push(word.to_owned()),
            }
        }
        lines
    }

    pub fn text(&mut self, left: f32, baseline: f32, text: &str, pen: Pen) {
        self.push("rg", &pen.colour);
        self.push("BT", &[]);
        self.pages[self.page].push(Operation::new("Tf", vec![self.fonts[pen.font()].0.into(), pen.size.into()]));
        self.push("Td", &[left, self.height - baseline]);
        self.pages[self.page].push(Operation::new("Tj", vec![Object::string_literal(encode(text))]));
        self.push("ET", &[]);
    }

    pub fn text_right(&mut self, right: f32, baseline: f32, text: &str, pen: Pen) {
        self.text(right - self.measure(text, pen), baseline, text, pen);
    }

    pub fn line(&mut self, from: [f32; 2], to: [f32; 2]) {
        self.push("RG", &[0.6; 3]);
        self.push("w", &[0.5]);
        self.push("m", &[from[0], self.height - from[1]]);
        self.push("l", &[to[0], self.height - to[1]]);
        self.push("S", &[]);
    }

    pub fn fill(&mut self, [left, top, right, bottom]: [f32; 4], colour: Colour) {
        self.push("rg", &colour);
        self.push("re", &[left, self.height - bottom, right - left, bottom - top]);
        self.push("f", &[]);
    }

    fn push(&mut self, operator: &str, operands: &[f32]) {
        let operands = operands.iter().map(|number| ((number * 100.0).round() / 100.0).into()).collect();
        self.pages[self.page].push(Operation::new(operator, operands));
    }

    pub fn into_pdf(self, embedded_xml: Option<&str>) -> Vec<u8> {
        let mut pdf = Document::with_version("1.7");
        let tree = pdf.new_object_id();
        let mut fonts = Dictionary::new();
        for (name, _) in self.fonts {
            let font = dictionary! {
                "Type" => "Font", "Subtype" => "Type1", "BaseFont" => name, "Encoding" => "WinAnsiEncoding",
            };
            fonts.set(name, pdf.add_object(font));
        }
        let mut kids: Vec<Object> = Vec::new();
        for operations in self.pages {
            let contents = pdf.add_object(Stream::new(dictionary! {}, Content { operations }.encode().unwrap()));
            kids.push(
                pdf.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => contents }).into(),
            );
        }
        let pages = dictionary! {
            "Type" => "Pages",
            "Count" => kids.len() as i64,
            "Kids" => kids,
            "Resources" => dictionary! { "Font" => fonts },
            "MediaBox" => vec![0.into(), 0.into(), self.width.into(), self.height.into()],
        };
        pdf.set_object(tree, pages);
        let mut catalog = dictionary! { "Type" => "Catalog", "Pages" => tree };
        if let Some(xml) = embedded_xml {
            let file = attach(&mut pdf, xml);
            let names = vec![Object::string_literal(ATTACHMENT_NAME), file.into()];
            catalog.set("Names", dictionary! { "EmbeddedFiles" => dictionary! { "Names" => names } });
            catalog.set("AF", vec![file.into()]);
        }
        let catalog = pdf.add_object(catalog);
        pdf.trailer.set("Root", catalog);
        let mut bytes = Vec::new();
        pdf.save_to(&mut bytes).unwrap();
        bytes
    }
}

fn attach(pdf: &mut Document, xml: &str) -> ObjectId {
    let stream =
        pdf.add_object(Stream::new(dictionary! { "Type" => "EmbeddedFile", "Subtype" => "text/xml" }, xml.into()));
    pdf.add_object(dictionary! {
        "Type" => "Filespec",
        "F" => Object::string_literal(ATTACHMENT_NAME),
        "UF" => Object::string_literal(ATTACHMENT_NAME),
        "AFRelationship" => "Alternative",
        "EF" => dictionary! { "F" => stream, "UF" => stream },
    })
}

fn encode(text: &str) -> Vec<u8> {
    let (bytes, _, unmappable) = encoding_rs::WINDOWS_1252.encode(text);
    assert!(!unmappable, "the standard fonts cannot show {text:?}");
    bytes.into_owned()
}
