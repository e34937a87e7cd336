//! Numbers as invoices print them: any grouping, either decimal mark, and signs, currency and units on either side.

use rust_decimal::Decimal;

use crate::domain::Currency;

const MOST_DIGITS: usize = 15;
const MINUS: [char; 5] = ['-', '−', '–', '‐', '‑'];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    pub value: Decimal,
    /// The value if the one separator in `1,500` means the other thing.
    pub otherwise: Option<Decimal>,
    /// The decimal mark that `value` assumes, if it has any separator.
    pub decimal_mark: Option<char>,
    pub currency: Option<Sign>,
    pub suffix: Suffix,
    /// `0042` is an identifier rather than an amount.
    pub leading_zero: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Suffix {
    None,
    Percent,
    /// The `T` that marks a taxed line in US bookkeeping programs.
    Taxable,
    /// Pence or cents.
    MinorUnit,
    Unit,
}

/// A currency as printed. Some signs serve several currencies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Exactly(Currency),
    Dollar,
    Crown,
    Yen,
}

impl Sign {
    pub fn parse(text: &str) -> Option<Self> {
        let code = match text.trim_end_matches('.') {
            "$" | "＄" => return Some(Self::Dollar),
            "kr" | "Kr" => return Some(Self::Crown),
            "¥" | "￥" => return Some(Self::Yen),
            "€" | "Euro" | "EURO" | "euro" | "Euros" | "euros" | "EUROS" | "Eur" | "eur" => "EUR",
            "£" => "GBP",
            "₹" | "Rs" | "RS" | "₨" | "Rupees" | "RUPEES" => "INR",
            "US$" | "$US" | "U$S" | "USD$" => "USD",
            "C$" | "CA$" | "CAD$" | "CDN$" | "$CA" => "CAD",
            "A$" | "AU$" | "AUD$" => "AUD",
            "NZ$" => "NZD",
            "S$" | "SG$" => "SGD",
            "HK$" => "HKD",
            "MX$" => "MXN",
            "NT$" => "TWD",
            "R$" => "BRL",
            "Fr" | "SFr" | "sFr" => "CHF",
            "zł" => "PLN",
            "Kč" => "CZK",
            "円" => "JPY",
            "RMB" | "元" => "CNY",
            "₩" => "KRW",
            "₺" => "TRY",
            "₽" => "RUB",
            "₴" => "UAH",
            "₪" => "ILS",
            "₦" => "NGN",
            "₱" => "PHP",
            "฿" => "THB",
            "₫" => "VND",
            "Rp" => "IDR",
            "RM" => "MYR",
            "Ksh" | "KSh" => "KES",
            "lei" => "RON",
            code => code,
        };
        Currency::from_code(code).map(Self::Exactly)
    }

    /// Whether amounts with these two signs may be in one currency.
    pub fn agrees_with(self, other: Self) -> bool {
        let shared = |sign: Self, currency: Currency| match sign {
            Self::Exactly(own) => own == currency,
            Self::Dollar => {
                currency.code().ends_with('D') || ["MXN", "ARS", "CLP", "COP", "UYU", "DOP"].contains(&currency.code())
            }
            Self::Crown => ["SEK", "NOK", "DKK", "ISK"].contains(&currency.code()),
            Self::Yen => ["JPY", "CNY"].contains(&currency.code()),
        };
        match (self, other) {
            (Self::Exactly(currency), sign) | (sign, Self::Exactly(currency)) => shared(sign, currency),
            _ => self == other,
        }
    }
}

pub fn is_minus(text: &str) -> bool {
    text == "(-)" || text.strip_prefix(MINUS).is_some_and(str::is_empty)
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(hours) = Self::parse_duration(text) {
            return Some(hours);
        }
        let first = text.find(|symbol: char| symbol.is_ascii_digit())?;
        let first = if matches!(&text[..first], "." | "$." | "-.") { first - 1 } else { first };
        let run = text[first..].find(|symbol: char| !symbol.is_ascii_digit() && !".,'’= ".contains(symbol));
        let digits = text[first..run.map_or(text.len(), |run| first + run)]
            .trim_end_matches(|symbol: char| !symbol.is_ascii_digit());
        let mut number = Self::from_digits(digits)?;
        let (before, after) =
            (&text[..first], text[first + digits.len()..].trim_end_matches([',', '.', ':', ';', '*']));

        let bracketed = before.replace("(-)", "").contains('(') && after.contains(')');
        let mut negative = before.contains(MINUS);
        let before = before.trim_matches(|symbol: char| MINUS.contains(&symbol) || "()+=@* ".contains(symbol));
        if !before.is_empty() {
            let rand = (before == "R" && number.value.scale() == 2).then_some("ZAR");
            number.currency = Some(Sign::parse(rand.unwrap_or(before))?);
        }

        let whole = [",-", ".-", ",–", ".–", "/-"].into_iter().find_map(|dash| after.strip_prefix(dash));
        if whole.is_some() {
            number = number.as_grouped();
            number.value.rescale(2);
        }
        let after = whole.map_or(after, |rest| rest.trim_start_matches(MINUS)).trim_matches([')', ' ']);
        negative |= after.starts_with(MINUS) || after.ends_with(MINUS);
        match after.trim_matches(|symbol: char| MINUS.contains(&symbol) || symbol == ' ') {
            "" => {}
            percent if percent.starts_with('%') => number.suffix = Suffix::Percent,
            _ if after.starts_with(MINUS) && number.decimal_mark.is_none() => return None,
            "CR" | "Cr" | "cr" => negative = true,
            "DR" | "Dr" => {}
            "T" if number.decimal_mark.is_some() => number.suffix = Suffix::Taxable,
            rest => number.read_suffix(rest)?,
        }
        if number.suffix == Suffix::Percent {
            number = number.as_decimal();
        } else if negative || bracketed && number.is_money() {
            number.negate();
        }
        Some(number)
    }

    /// `2:30` as hours.
    fn parse_duration(text: &str) -> Option<Self> {
        let (hours, minutes) = text
            .trim_end_matches('h')
            .split_once(':')
            .filter(|(hours, minutes)| hours.len() <= 3 && minutes.len() == 2)?;
        let minutes: u8 = minutes.parse().ok().filter(|minutes| *minutes < 60)?;
        let whole = Self::from_digits(hours).filter(|_| hours.bytes().all(|byte| byte.is_ascii_digit()))?;
        let value = whole.value + (Decimal::from(minutes) / Decimal::from(60)).round_dp(4).normalize();
        Some(Self { value, suffix: Suffix::Unit, ..whole })
    }

    fn read_suffix(&mut self, rest: &str) -> Option<()> {
        let (unit, per) = rest.split_once('/').unwrap_or((rest, ""));
        let unit = unit.trim();
        if let Some(sign) = Sign::parse(unit) {
            self.currency = Some(sign);
        } else if matches!(unit, "p" | "c" | "ct" | "Ct" | "¢" | "c€") {
            self.suffix = Suffix::MinorUnit;
        } else if unit.is_empty() && self.decimal_mark.is_none() && !per.starts_with(char::is_alphabetic) {
            return None;
        } else if unit.chars().count() <= 5
            && unit.chars().all(|symbol| symbol.is_alphabetic() || "×²³".contains(symbol))
        {
            self.suffix = if unit.is_empty() { Suffix::None } else { Suffix::Unit };
        } else {
            return None;
        }
        Some(())
    }

    fn from_digits(digits: &str) -> Option<Self> {
        let plain: String = digits.chars().filter(char::is_ascii_digit).collect();
        if plain.len() > MOST_DIGITS {
            return None;
        }
        let mantissa: i64 = plain.parse().ok()?;
        let separators: Vec<char> = digits.chars().filter(|symbol| !symbol.is_ascii_digit()).collect();
        let groups: Vec<&str> = digits.split(|symbol: char| !symbol.is_ascii_digit()).collect();
        let mut number = Self {
            value: mantissa.into(),
            otherwise: None,
            decimal_mark: None,
            currency: None,
            suffix: Suffix::None,
            leading_zero: groups[0].len() > 1 && groups[0].starts_with('0'),
        };
        let Some((&last, earlier)) = separators.split_last() else { return Some(number) };
        let (fraction, whole) = groups.split_last()?;
        // Indian grouping has pairs before the last three digits.
        let well_grouped = |groups: &[&str]| match groups {
            [_] => true,
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && last.len() == 3
                    && (middle.iter().all(|group| group.len() == 3) || middle.iter().all(|group| group.len() == 2))
            }
            [] => false,
        };
        let may_group = last != '=' && earlier.iter().all(|mark| *mark == last) && well_grouped(&groups);
        let may_be_decimal = ".,=".contains(last) && !earlier.contains(&last) && well_grouped(whole);
        let as_decimal = Decimal::new(mantissa, fraction.len() as u32);
        if may_group {
            number.decimal_mark =
                [('.', ','), (',', '.')].into_iter().find(|(group, _)| *group == last).map(|pair| pair.1);
            number.otherwise = may_be_decimal.then_some(as_decimal);
        } else if may_be_decimal {
            (number.value, number.decimal_mark) = (as_decimal, Some(last));
        } else {
            return None;
        }
        Some(number)
    }

    /// Takes the reading in which `mark` is the decimal mark.
    pub fn settle(&mut self, mark: char) {
        if let Some(otherwise) = self.otherwise.filter(|_| self.decimal_mark != Some(mark)) {
            (self.otherwise, self.value, self.decimal_mark) = (Some(self.value), otherwise, Some(mark));
        }
    }

    fn as_grouped(self) -> Self {
        Self { otherwise: None, ..self }
    }

    fn as_decimal(self) -> Self {
        self.otherwise.map_or(self, |value| Self { value, otherwise: None, decimal_mark: None, ..self })
    }

    pub fn negate(&mut self) {
        for value in self.otherwise.iter_mut().chain([&mut self.value]).filter(|value| !value.is_zero()) {
            *value = -value.abs();
        }
    }

    pub fn is_percent(self) -> bool {
        self.suffix == Suffix::Percent
    }

    /// Whether it could be an amount, in a place where one is expected.
    pub fn may_be_money(self) -> bool {
        matches!(self.suffix, Suffix::None | Suffix::Taxable) && !self.leading_zero
            || self.suffix == Suffix::Unit && self.currency.is_some()
    }

    /// Whether it looks like an amount wherever it stands.
    pub fn is_money(self) -> bool {
        self.may_be_money()
            && (self.currency.is_some() || matches!(self.value.scale(), 2 | 3) || self.otherwise.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_amounts_as_they_are_printed() {
        let cases = [
            ("1,86,760.00", "186760.00"),
            ("2'420.00", "2420.00"),
            ("1 241,03", "1241.03"),
            ("12.100,-", "12100.00"),
            ("189,00-", "-189.00"),
            ("(-)0.40", "-0.40"),
            ("($25.00)", "-25.00"),
            ("$-25.00", "-25.00"),
            ("25.00CR", "-25.00"),
            ("20,660.50T", "20660.50"),
            ("11,100=00", "11100.00"),
            ("$20.475,00", "20475.00"),
            ("Rs.500/-", "500.00"),
            ("0.02224", "0.02224"),
            ("(8.875%)", "8.875"),
            ("0,30€/km", "0.30"),
            (".50", "0.50"),
        ];
        for (text, value) in cases {
            assert_eq!(Number::parse(text).map(|number| number.value.to_string()).as_deref(), Some(value), "{text}");
        }
    }

    #[test]
    fn leaves_dates_and_identifiers_alone() {
        for text in ["21.03.2026", "2026-03-21", "INV-7", "12-34-56", "1/2", "10.0.0.1", "4012345001235123456", "24-A"]
        {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }

    #[test]
    fn three_digits_after_one_separator_wait_for_the_document() {
        let mut number = Number::parse("1.500").unwrap();
        assert_eq!(number.value.to_string(), "1500");
        number.settle('.');
        assert_eq!(number.value.to_string(), "1.500");
    }
}
