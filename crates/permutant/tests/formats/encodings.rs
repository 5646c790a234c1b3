//! Text encodings and line ends.

use encoding_rs::*;

use crate::{assert_error, read_ballots, read_rows, read_table};

fn encode(names: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(&format!("name,other\n{names}\n")).0.into()
}

#[test]
fn distinctive_legacy_text_is_decoded() {
    for (encoding, names) in [
        (WINDOWS_1252, "Crêpes,Rösti"),
        (WINDOWS_1252, "Crêpes,Irène,£5"),
        (WINDOWS_1252, "José,Peña"),
        (WINDOWS_1252, "São Paulo,Camões"),
        (WINDOWS_1252, "O’Brien,Tea – 25°C"),
        (WINDOWS_1252, "Þór,Guðrún"),
        (WINDOWS_1252, "Straße,„Öl“"),
        (WINDOWS_1250, "Łódź,Kraków"),
        (WINDOWS_1251, "Иванов,Петров"),
        (WINDOWS_1253, "Τσάι,Καφές,Γάλα"),
        (SHIFT_JIS, "寿司,天ぷら,ラーメン"),
        (GBK, "北京,上海,广州"),
        (EUC_KR, "김치,비빔밥,불고기"),
    ] {
        let table = read_table(encode(names, encoding), "").unwrap();
        assert_eq!(table.rows[1], names.replace(',', "|"));
        assert!(table.notes.contains(&format!("Decoded as {}", encoding.name())), "{}", table.notes);
    }
}

#[test]
fn uncertain_encoding_requires_the_option() {
    for (encoding, names) in [
        (WINDOWS_1250, "Dvořák,Novák"),
        (WINDOWS_1250, "Gdańsk,Poznań"),
        (WINDOWS_1250, "Győr,Pécs"),
        (WINDOWS_1254, "Muğla,Van"),
        (WINDOWS_1254, "Erdoğan,Şişli"),
        (WINDOWS_1251, "Чай,Tea"),
        (GBK, "茶,咖啡"),
        (MACINTOSH, "Crêpes,Rösti"),
        (MACINTOSH, "Café,Tea"),
        (MACINTOSH, "Köln,Bonn"),
    ] {
        let bytes = encode(names, encoding);
        assert_error(read_table(&bytes, ""), "its encoding is uncertain");
        assert_eq!(read_rows(&bytes, &format!("--encoding {}", encoding.name()))[1], names.replace(',', "|"));
    }
    assert_error(read_table("a,b", "--encoding klingon"), "invalid `--encoding` \"klingon\"");
}

#[test]
fn byte_order_mark_decides() {
    let encode_utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let expected = ["é|b", "ö|😀"];
    assert_eq!(read_rows(encode_utf16("\u{feff}é,b\r\nö,😀"), ""), expected);
    assert_eq!(read_rows("\u{feff}é,b\rö,😀", "--encoding latin1"), expected);
    assert_eq!(read_rows(encode_utf16("é,b\nö,😀"), "--encoding utf-16be"), expected);
    assert_error(read_table(encode_utf16("é,b\nö,c"), ""), "NUL byte");
}

#[test]
fn encoding_is_detected_however_late() {
    let bytes = [&b"winner,loser\r\n"[..], &b"Tea,Cocoa\r\n".repeat(50_000), b"Cr\xeapes,Caf\xe9"].concat();
    assert_eq!(read_ballots(bytes, "").unwrap(), "1 Crêpes>Café; 50000 Tea>Cocoa");
}

#[test]
fn mixed_encodings_are_an_error() {
    assert_error(read_table(b"Caf\xc3\xa9,Tea\nTea,Caf\xe9\n", ""), "line 2: found bytes that are not UTF-8");
    assert_error(read_table(b"Caf\xe9,Tea\nTea,Caf\xc3\xa9\n", ""), "line 1: found bytes that are not UTF-8");
    assert_error(read_table(b"a,b\nc,\x81\n", "--encoding shift_jis"), "line 2: found bytes that are not Shift_JIS");
}

#[test]
fn chunk_may_end_anywhere_in_a_record() {
    let json = r#"{"winner":"é\"","loser":"\u00f6","x":-1.5e+3,"y":NaN}"#;
    for (header, record) in [("winner,loser\r\n", "\"é\"\"\",ö"), ("", json)] {
        for shift in 0..record.len() + 8 {
            // The first chunk, with the sample that identifies its encoding, ends near the second record.
            let padding = " ".repeat((1 << 18) + (1 << 12) + 4 - header.len() - record.len() - shift);
            let text = format!("{header}{record}\r\n{padding}{record}\r\n{record}");
            assert_eq!(read_ballots(text, "").unwrap(), "3 é\">ö", "{shift}");
        }
    }
}
