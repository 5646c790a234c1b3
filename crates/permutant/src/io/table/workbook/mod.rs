//! xlsx, ods and xls workbooks.

mod metadata;
mod sheet;

use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use itertools::Itertools;

use self::metadata::{BoxedError, SheetMetadata, WorkbookArchive};
use self::sheet::{Sheet, SheetBuilder};
use super::frame;
use super::reader::RowStream;
use crate::io::container::{BinaryFormat, Input};
use crate::runtime::message::{quote, quote_list};
use crate::{Error, Result};

struct Workbook {
    sheets: Sheets<Cursor<Bytes>>,
    /// `None` for xls, which is not a zip archive.
    archive: Option<WorkbookArchive>,
}

/// The rows of the sheet named `requested`, or else of the only visible sheet with a table.
pub(super) fn open(file: &str, format: BinaryFormat, input: Input, requested: Option<&str>) -> Result<RowStream> {
    let reject = |message| Error::input(file, None, message);
    let read_error = |cause| reject(format!("cannot read the file as a workbook ({cause}); save it as xlsx or CSV"));
    let mut workbook = Workbook::open(format, input).map_err(read_error)?;
    let mut entries = workbook.sheets.sheets_metadata().to_vec();
    entries.retain(|entry| entry.typ == SheetType::WorkSheet);
    let is_candidate = |entry: &&calamine::Sheet| match requested {
        Some(name) => entry.name.to_lowercase() == name.to_lowercase(),
        None => entry.visible == SheetVisible::Visible,
    };
    let candidates = entries.iter().filter(is_candidate).map(|entry| workbook.read_sheet(&entry.name));
    let mut sheets: Vec<Sheet> = candidates.try_collect().map_err(read_error)?;
    if let (Some(name), []) = (requested, &sheets[..]) {
        let names = quote_list(entries.iter().map(|entry| &entry.name));
        return Err(reject(format!("`--sheet` names {}, but the sheets are {names}", quote(name))));
    }
    sheets.retain(|sheet| !sheet.frame.is_empty() || sheet.uncomputed_formula.is_some());
    let hidden = entries.iter().filter(|entry| requested.is_none() && entry.visible != SheetVisible::Visible);
    let mut skipped = hidden.map(|entry| entry.name.clone()).collect_vec();
    // A few lines of notes on another sheet do not make the choice ambiguous.
    if sheets.iter().any(|sheet| sheet.frame.is_tabular()) {
        skipped.extend(sheets.extract_if(.., |sheet| !sheet.frame.is_tabular()).map(|sheet| sheet.name));
    }
    if sheets.len() > 1 {
        let names = quote_list(sheets.iter().map(|sheet| &sheet.name));
        return Err(reject(format!("the sheets {names} all hold data; select one with `--sheet`")));
    }
    let mut sheet = sheets.pop().unwrap_or_default();
    if let Some(cell) = sheet.uncomputed_formula {
        let message = format!(
            "the formula in column {} has no computed value; open the workbook in a spreadsheet program and save it",
            cell.column + 1
        );
        return Err(Error::input(file, cell.row as usize + 1, message));
    }
    if !skipped.is_empty() {
        sheet.notes.push(format!("Read the sheet {}, and skipped {}.", quote(&sheet.name), quote_list(skipped)));
    }
    Ok(frame::open_sheet(sheet.frame, sheet.notes))
}

impl Workbook {
    fn open(format: BinaryFormat, input: Input) -> Result<Self, BoxedError> {
        let bytes = Cursor::new(input.into_bytes()?);
        Ok(match format {
            BinaryFormat::Xls => Self { archive: None, sheets: Sheets::Xls(Xls::new(bytes)?) },
            // The archive is opened first, since it checks the size of the sheets before they are allocated.
            BinaryFormat::Ods => {
                Self { archive: Some(WorkbookArchive::open_ods(bytes.clone())?), sheets: Sheets::Ods(Ods::new(bytes)?) }
            }
            _ => Self {
                sheets: Sheets::Xlsx(Xlsx::new(bytes.clone())?),
                archive: Some(WorkbookArchive::open_xlsx(bytes)?),
            },
        })
    }

    fn read_sheet(&mut self, name: &str) -> Result<Sheet, BoxedError> {
        let mut metadata = match (&mut self.archive, &self.sheets) {
            (Some(archive), _) => archive.read_sheet_metadata(name)?,
            (None, Sheets::Xls(xls)) => SheetMetadata {
                merged_ranges: xls.merge_cells_by_sheet_name(name)?,
                may_have_placeholders: true,
                ..SheetMetadata::default()
            },
            (None, _) => SheetMetadata::default(),
        };
        metadata.merged_ranges.sort_by_key(|range| std::cmp::Reverse(range.start));
        let mut builder = SheetBuilder::new(name, metadata);
        if let Sheets::Xlsx(xlsx) = &mut self.sheets {
            // Cell by cell, since one distant cell would make a dense range take gigabytes.
            let mut cells = xlsx.worksheet_cells_reader(name)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata()? {
                let value = Data::from(cell.value);
                if cell.formula.is_some() {
                    builder.add_formula(cell.pos, &value, value == Data::Empty);
                }
                builder.add_cell(cell.pos, &value)?;
            }
            return Ok(builder.finish());
        }
        let values = self.sheets.worksheet_range(name)?;
        let formulas = self.sheets.worksheet_formula(name)?;
        for (position, _) in list_used_cells(&formulas) {
            builder.add_formula(position, values.get_value(position).unwrap_or(&Data::Empty), false);
        }
        list_used_cells(&values).try_for_each(|(position, value)| builder.add_cell(position, value))?;
        Ok(builder.finish())
    }
}

/// The cells that are not empty, with their rows and columns in the sheet.
fn list_used_cells<T: calamine::CellType>(range: &calamine::Range<T>) -> impl Iterator<Item = ((u32, u32), &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}
