//! Small PDFs made from raw content streams, on pages of 600 by 800 points.

use lopdf::{Dictionary, Document, Object, ObjectId, Stream, dictionary};

pub struct Pdf {
    pub document: Document,
    pub catalog: Dictionary,
    /// Entries for every page.
    pub page: Dictionary,
    fonts: Dictionary,
    objects: Dictionary,
}

/// `words` in 10-point Helvetica.
pub fn text(x: u32, y: u32, words: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({words}) Tj ET\n")
}

/// One line of text for each row, with its cells at `columns`.
pub fn rows(top: u32, pitch: u32, columns: &[u32], rows: &[&[&str]]) -> String {
    let row = |(index, cells): (u32, &&[&str])| -> String {
        columns.iter().zip(*cells).map(|(&x, cell)| text(x, top - index * pitch, cell)).collect()
    };
    (0..).zip(rows).map(row).collect()
}

/// An invoice that adds up.
pub fn invoice() -> String {
    [
        rows(750, 14, &[50], &[&["Heron Paper Ltd"], &["8 Quay Street, Exampleton"]]),
        "BT /B 18 Tf 380 750 Td (INVOICE) Tj ET\n".to_owned(),
        rows(
            720,
            14,
            &[380, 470],
            &[&["Invoice number:", "HP-2041"], &["Invoice date:", "21 March 2026"], &["Currency:", "EUR"]],
        ),
        rows(680, 14, &[50], &[&["Bill to"], &["Lakeside Works Ltd"]]),
        rows(
            600,
            20,
            &[50, 300, 380, 470],
            &[
                &["Description", "Quantity", "Unit price", "Amount"],
                &["Copy paper", "4", "25.00", "100.00"],
                &["Envelopes", "3", "50.00", "150.00"],
            ],
        ),
        rows(520, 16, &[380, 470], &[&["Subtotal", "250.00"], &["VAT 20%", "50.00"], &["Total", "300.00"]]),
    ]
    .concat()
}

pub fn pdf(content: &str) -> Vec<u8> {
    Pdf::new().bytes(&[content])
}

fn standard_font(name: &str) -> Dictionary {
    dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => name, "Encoding" => "WinAnsiEncoding" }
}

pub fn numbers(values: &[i32]) -> Object {
    values.iter().map(|&value| value.into()).collect::<Vec<Object>>().into()
}

impl Pdf {
    /// With the fonts `/F` and `/B` (bold), and the graphics states `/Half` and `/Clear`.
    pub fn new() -> Self {
        Self {
            document: Document::with_version("1.4"),
            catalog: Dictionary::new(),
            page: Dictionary::new(),
            fonts: dictionary! { "F" => standard_font("Helvetica"), "B" => standard_font("Helvetica-Bold") },
            objects: Dictionary::new(),
        }
    }

    pub fn stream(&mut self, entries: Dictionary, content: impl Into<Vec<u8>>) -> ObjectId {
        let mut stream = Stream::new(entries, content.into());
        stream.compress().unwrap();
        self.document.add_object(stream)
    }

    pub fn font(mut self, name: &str, font: Dictionary) -> Self {
        self.fonts.set(name, font);
        self
    }

    /// Adds `/U`, which is Helvetica with some of its characters standing for other text.
    pub fn remapped_font(mut self, meanings: &[(char, &str)]) -> Self {
        let entry = |&(shown, meant): &(char, &str)| {
            let meant: String = meant.encode_utf16().map(|unit| format!("{unit:04x}")).collect();
            format!("<{:02x}> <{meant}>\n", u32::from(shown))
        };
        let entries: String = meanings.iter().map(entry).collect();
        let map = format!(
            "1 begincodespacerange <00> <ff> endcodespacerange {} beginbfchar\n{entries}endbfchar",
            meanings.len()
        );
        let mut font = standard_font("Helvetica");
        font.set("ToUnicode", self.stream(Dictionary::new(), map));
        self.font("U", font)
    }

    pub fn form(mut self, name: &str, content: &str) -> Self {
        let form = self.stream(dictionary! { "Subtype" => "Form", "BBox" => numbers(&[0, 0, 600, 800]) }, content);
        self.objects.set(name, form);
        self
    }

    /// A grey image, with one `opacity` all over if that is given.
    pub fn image(mut self, name: &str, picture: &image::GrayImage, opacity: Option<u8>) -> Self {
        let mut entries = dictionary! {
            "Subtype" => "Image", "Width" => picture.width(), "Height" => picture.height(),
            "ColorSpace" => "DeviceGray", "BitsPerComponent" => 8,
        };
        if let Some(opacity) = opacity {
            let mask = self.stream(entries.clone(), vec![opacity; picture.len()]);
            entries.set("SMask", mask);
        }
        let image = self.stream(entries, picture.to_vec());
        self.objects.set(name, image);
        self
    }

    pub fn build(mut self, pages: &[&str]) -> Document {
        let tree = self.document.new_object_id();
        let mut kids: Vec<Object> = Vec::new();
        for content in pages {
            let mut page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => self.stream(Dictionary::new(), *content) };
            page.extend(&self.page);
            kids.push(self.document.add_object(page).into());
        }
        let states = dictionary! { "Half" => dictionary! { "ca" => 0.5 }, "Clear" => dictionary! { "ca" => 0 } };
        let resources = dictionary! { "Font" => self.fonts, "XObject" => self.objects, "ExtGState" => states };
        let pages = dictionary! {
            "Type" => "Pages", "Count" => kids.len() as u32, "Kids" => kids,
            "MediaBox" => numbers(&[0, 0, 600, 800]), "Resources" => resources,
        };
        self.document.set_object(tree, pages);
        self.catalog.extend(&dictionary! { "Type" => "Catalog", "Pages" => tree });
        let catalog = self.document.add_object(self.catalog);
        self.document.trailer.set("Root", catalog);
        self.document
    }

    pub fn bytes(self, pages: &[&str]) -> Vec<u8> {
        save(self.build(pages))
    }
}

pub fn save(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

pub fn plain_image(side: u32, level: u8) -> image::GrayImage {
    image::GrayImage::from_pixel(side, side, [level].into())
}
