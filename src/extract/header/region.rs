//! Where the parties are, as far as the page shows it. This settles `$` and the order of day and month.

use crate::domain::{Currency, DateOrder};
use crate::extract::text::{Row, Tag, Token};

const US_STATES: &str = "AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC \
    ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY PR";
const US_STATE_NAMES: &str = "Alabama Alaska Arizona Arkansas California Colorado Connecticut Delaware Florida Georgia Hawaii \
    Idaho Illinois Indiana Iowa Kansas Kentucky Louisiana Maine Maryland Massachusetts Michigan Minnesota Mississippi \
    Missouri Montana Nebraska Nevada Hampshire Jersey York Carolina Dakota Ohio Oklahoma Oregon Pennsylvania Tennessee \
    Texas Utah Vermont Virginia Washington Wisconsin Wyoming";
const AUSTRALIAN_STATES: &str = "NSW VIC QLD SA WA TAS ACT NT";

/// Each region's currency, and its order of day and month where it has just one.
const REGIONS: [(Tag, &str, Option<DateOrder>); 17] = {
    const DAY_FIRST: Option<DateOrder> = Some(DateOrder::DayFirst);
    [
        (Tag::UnitedStates, "USD", Some(DateOrder::MonthFirst)),
        (Tag::Canada, "CAD", None),
        (Tag::Australia, "AUD", DAY_FIRST),
        (Tag::NewZealand, "NZD", DAY_FIRST),
        (Tag::Singapore, "SGD", DAY_FIRST),
        (Tag::HongKong, "HKD", DAY_FIRST),
        (Tag::Mexico, "MXN", DAY_FIRST),
        (Tag::Argentina, "ARS", DAY_FIRST),
        (Tag::Chile, "CLP", DAY_FIRST),
        (Tag::Colombia, "COP", DAY_FIRST),
        (Tag::India, "INR", DAY_FIRST),
        (Tag::Britain, "GBP", DAY_FIRST),
        (Tag::Sweden, "SEK", DAY_FIRST),
        (Tag::Norway, "NOK", DAY_FIRST),
        (Tag::Denmark, "DKK", DAY_FIRST),
        (Tag::China, "CNY", None),
        (Tag::DayFirstCountry, "", DAY_FIRST),
    ]
};

#[derive(Debug, Clone, Copy)]
pub struct Region {
    pub tag: Tag,
    pub currency: Option<Currency>,
    pub date_order: Option<DateOrder>,
    /// How many cells point to it.
    pub signs: usize,
}

/// The regions that the page points to, the best attested first. Sentences are passed over: terms name many places.
pub fn regions(rows: &[Row]) -> Vec<Region> {
    let mut regions = REGIONS.map(|(tag, currency, date_order)| Region {
        tag,
        currency: Currency::from_code(currency),
        date_order,
        signs: 0,
    });
    for cell in rows.iter().flat_map(|row| &row.cells) {
        let postal = cell.tokens.windows(2).find_map(|pair| postal_region(&pair[0], &pair[1]));
        let named = cell
            .captions(crate::extract::text::Tags::span(Tag::UnitedStates, Tag::DayFirstCountry))
            .filter(|_| cell.words() <= 12);
        let named = named.filter(|caption| {
            let text = &cell.tokens[caption.tokens.start].text;
            text.starts_with(char::is_uppercase) && (caption.letters() > 3 || !text.contains(char::is_lowercase))
                || text.starts_with('(')
        });
        let tags = named
            .map(|caption| caption.tags)
            .fold(postal.map(Into::into).unwrap_or_default(), crate::extract::text::Tags::and);
        regions.iter_mut().filter(|region| tags.has(region.tag)).for_each(|region| region.signs += 1);
    }
    let mut regions: Vec<Region> = regions.into_iter().filter(|region| region.signs > 0).collect();
    regions.sort_by_key(|region| std::cmp::Reverse(region.signs));
    regions
}

/// The region of a postal code such as `NY 10001`, `M5K 1E7`, `VIC 3000` or `EC1A 1BB`.
pub fn postal_region(first: &Token, second: &Token) -> Option<Tag> {
    let trim = |token: &'_ Token| -> String { token.text.trim_end_matches([',', '.']).to_owned() };
    if !second.has_digit() || second.text.len() > 11 {
        return None;
    }
    let (first, second) = (trim(first), trim(second));
    let shape = |text: &str| -> String {
        text.chars()
            .map(|symbol| {
                if symbol.is_ascii_digit() {
                    '9'
                } else if symbol.is_ascii_uppercase() {
                    'A'
                } else {
                    symbol
                }
            })
            .collect()
    };
    let is_in = |list: &str| {
        list.split(' ').any(|entry| entry == first || entry.len() > 3 && entry.eq_ignore_ascii_case(&first))
    };
    match (shape(&first).as_str(), shape(&second).as_str()) {
        // "DE 80333" is how German addresses are printed too, but Delaware's codes start with 19.
        (_, "99999" | "99999-9999")
            if is_in(US_STATES) && (first != "DE" || second.starts_with("19")) || is_in(US_STATE_NAMES) =>
        {
            Some(Tag::UnitedStates)
        }
        (_, "9999") if is_in(AUSTRALIAN_STATES) => Some(Tag::Australia),
        ("A9A", "9A9") => Some(Tag::Canada),
        ("A9" | "A99" | "AA9" | "AA99" | "A9A" | "AA9A", "9AA") => Some(Tag::Britain),
        _ => None,
    }
}
