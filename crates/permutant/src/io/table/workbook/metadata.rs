//! What `calamine` does not report about a sheet: hidden rows and columns, merged ranges, and uncomputed formulas.

use std::io::{BufReader, Cursor};
use std::ops::Range;

use bytes::Bytes;
use calamine::Dimensions;
use foldhash::HashMap;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

pub(super) const MAX_SHEET_COLUMNS: u32 = 1 << 14;
/// The most cells in the used ranges of an ods workbook, which `calamine` stores densely.
const MAX_ODS_CELLS: u64 = 20_000_000;

pub(super) type BoxedError = Box<dyn std::error::Error>;
type Archive = ZipArchive<Cursor<Bytes>>;

/// A row and a column, from 0.
#[derive(Clone, Copy)]
pub(super) struct CellPosition {
    pub row: u32,
    pub column: u32,
}

#[derive(Default)]
pub(super) struct SheetMetadata {
    pub merged_ranges: Vec<Dimensions>,
    /// In increasing order.
    pub hidden_rows: Vec<Range<u32>>,
    pub hidden_columns: Vec<Range<u32>>,
    pub uncomputed_formula: Option<CellPosition>,
    /// Whether the writer may have stored 0 or an empty string in place of each formula's result.
    pub may_have_placeholders: bool,
}

pub(super) enum WorkbookArchive {
    Xlsx { archive: Archive, sheet_paths: HashMap<String, String>, requires_calculation: bool },
    Ods { sheets: HashMap<String, SheetMetadata> },
}

impl WorkbookArchive {
    pub fn open_xlsx(bytes: Cursor<Bytes>) -> Result<Self, BoxedError> {
        let mut archive = ZipArchive::new(bytes)?;
        let mut targets = HashMap::default();
        visit_elements(&mut archive, "workbook.xml.rels", |element| {
            targets.extend(element.get("Id").zip(element.get("Target")));
        })?;
        let mut sheet_paths = HashMap::default();
        let mut requires_calculation = false;
        visit_elements(&mut archive, "workbook.xml", |element| match element.name() {
            "sheet" => {
                sheet_paths.extend(element.get("name").zip(element.get("id").and_then(|id| targets.remove(&id))))
            }
            "calcPr" => requires_calculation = element.is_true("fullCalcOnLoad"),
            _ => {}
        })?;
        Ok(Self::Xlsx { archive, sheet_paths, requires_calculation })
    }

    pub fn open_ods(bytes: Cursor<Bytes>) -> Result<Self, BoxedError> {
        let mut scans: Vec<OdsSheetScan> = vec![];
        visit_elements(&mut ZipArchive::new(bytes)?, "content.xml", |element| match scans.last_mut() {
            _ if element.name() == "table" => {
                scans.push(OdsSheetScan { name: element.get("name").unwrap_or_default(), ..OdsSheetScan::default() });
            }
            Some(scan) => scan.add_element(element),
            None => {}
        })?;
        let cell_counts = scans.iter().map(|scan| u64::from(scan.used_row_count) * u64::from(scan.used_column_count));
        if cell_counts.fold(0, u64::saturating_add) > MAX_ODS_CELLS {
            return Err(format!("its used ranges exceed the limit of {MAX_ODS_CELLS} cells").into());
        }
        Ok(Self::Ods { sheets: scans.into_iter().map(|scan| (scan.name, scan.metadata)).collect() })
    }

    pub fn read_sheet_metadata(&mut self, name: &str) -> Result<SheetMetadata, BoxedError> {
        match self {
            Self::Ods { sheets } => Ok(sheets.remove(name).unwrap_or_default()),
            Self::Xlsx { archive, sheet_paths, requires_calculation } => {
                let metadata = scan_xlsx_sheet(archive, sheet_paths.get(name).ok_or("a sheet is missing")?)?;
                Ok(SheetMetadata { may_have_placeholders: *requires_calculation, ..metadata })
            }
        }
    }
}

fn scan_xlsx_sheet(archive: &mut Archive, path: &str) -> Result<SheetMetadata, BoxedError> {
    let mut metadata = SheetMetadata::default();
    let mut row_number = 0u32;
    visit_elements(archive, path, |element| match element.name() {
        "row" => {
            row_number = element.get_count("r").unwrap_or(row_number.saturating_add(1));
            metadata.hidden_rows.extend(element.is_true("hidden").then_some(row_number - 1..row_number));
        }
        "col" if element.is_true("hidden") => {
            let bounds = element.get_count("min").zip(element.get_count("max"));
            metadata.hidden_columns.extend(bounds.map(|(first, last)| first - 1..last));
        }
        "mergeCell" => metadata.merged_ranges.extend(element.get("ref").and_then(|range| parse_range(&range))),
        _ => {}
    })?;
    Ok(metadata)
}

/// A range such as `B2:C10`.
fn parse_range(range: &str) -> Option<Dimensions> {
    let parse_cell = |cell: &str| {
        let (letters, digits) = cell.split_at(cell.find(|character: char| character.is_ascii_digit())?);
        let add_letter = |number: u32, letter: char| number.checked_mul(26)?.checked_add(letter.to_digit(36)? - 9);
        let column_number = letters.chars().try_fold(0, add_letter)?;
        digits.parse::<u32>().ok()?.checked_sub(1).zip(column_number.checked_sub(1))
    };
    let (first, last) = range.split_once(':')?;
    Some(Dimensions::new(parse_cell(first)?, parse_cell(last)?))
}

#[derive(Default)]
struct OdsSheetScan {
    name: String,
    metadata: SheetMetadata,
    /// The rows that the current row element stands for.
    rows: Range<u32>,
    next_column: u32,
    used_row_count: u32,
    used_column_count: u32,
}

impl OdsSheetScan {
    fn add_element(&mut self, element: &Element) {
        let is_hidden = || element.get("visibility").is_some_and(|visibility| visibility != "visible");
        let extend = |start: u32, attribute| start..start.saturating_add(element.get_count(attribute).unwrap_or(1));
        match element.name() {
            "table-column" => {
                let columns = extend(self.next_column, "number-columns-repeated");
                self.next_column = columns.end;
                self.metadata.hidden_columns.extend(is_hidden().then_some(columns));
            }
            "table-row" => {
                self.rows = extend(self.rows.end, "number-rows-repeated");
                self.next_column = 0;
                self.metadata.hidden_rows.extend(is_hidden().then(|| self.rows.clone()));
            }
            "table-cell" | "covered-table-cell" => {
                let row = self.rows.start;
                let column = self.next_column;
                self.next_column = extend(column, "number-columns-repeated").end;
                let last_row = extend(row, "number-rows-spanned").end - 1;
                let last_column = extend(column, "number-columns-spanned").end - 1;
                let range = Dimensions::new((row, column), (last_row, last_column));
                self.metadata.merged_ranges.extend((range.start != range.end).then_some(range));
                let has_value = !element.is_empty || element.get("value-type").is_some();
                let has_formula = element.get("formula").is_some();
                if has_formula && !has_value {
                    self.metadata.uncomputed_formula.get_or_insert(CellPosition { row, column });
                }
                if has_value || has_formula {
                    self.used_row_count = self.rows.end;
                    self.used_column_count = self.used_column_count.max(self.next_column);
                }
            }
            _ => {}
        }
    }
}

/// An XML start tag. Names are compared without their namespace prefixes.
struct Element<'a> {
    tag: BytesStart<'a>,
    /// Whether the tag closes itself.
    is_empty: bool,
}

impl Element<'_> {
    fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    fn get(&self, name: &str) -> Option<String> {
        let attribute =
            self.tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
        attribute.normalized_value(XmlVersion::Implicit1_0).ok().map(String::from)
    }

    /// A positive integer attribute.
    fn get_count(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok().filter(|&count| count > 0)
    }

    fn is_true(&self, name: &str) -> bool {
        matches!(self.get(name).as_deref(), Some("1" | "true"))
    }
}

/// Calls `visit` on each start tag of the member with the shortest path that ends with `path`.
fn visit_elements(archive: &mut Archive, path: &str, mut visit: impl FnMut(&Element)) -> Result<(), BoxedError> {
    let suffix = path.trim_start_matches(['/', '.']).to_lowercase();
    let names = archive.file_names_raw().map(|name| String::from_utf8_lossy(name).replace('\\', "/").to_lowercase());
    let member = names.enumerate().filter(|(_, name)| name.ends_with(&suffix)).min_by_key(|(_, name)| name.len());
    let (index, _) = member.ok_or_else(|| format!("the part {suffix:?} is missing"))?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_index(index)?));
    let mut buffer = vec![];
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) => visit(&Element { tag, is_empty: false }),
            Event::Empty(tag) => visit(&Element { tag, is_empty: true }),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
