//! The store's plain values, to and from PostgreSQL's types.

use std::error::Error;

use bytes::BytesMut;
use postgres::types::{Format, FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};
use serde_json::Value;

type Converted<T> = Result<T, Box<dyn Error + Sync + Send>>;

/// Text is left for the server to type, so that it also fits a `uuid`, `jsonb` or `timestamptz`.
pub(super) fn type_of(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::BOOL,
        Value::Number(number) if number.is_f64() => Type::FLOAT8,
        Value::Number(_) => Type::INT8,
        _ => Type::UNKNOWN,
    }
}

#[derive(Debug)]
pub(super) struct Parameter<'a>(pub(super) &'a Value);

impl ToSql for Parameter<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match self.0 {
            Value::Null => return Ok(IsNull::Yes),
            Value::String(text) => out.extend_from_slice(text.as_bytes()),
            other => out.extend_from_slice(other.to_string().as_bytes()),
        }
        Ok(IsNull::No)
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

pub(super) struct Cell(pub(super) Value);

impl FromSql<'_> for Cell {
    fn from_sql(of: &Type, raw: &[u8]) -> Converted<Cell> {
        let text = |raw| str::from_utf8(raw).map(Value::from);
        Ok(Cell(match *of {
            Type::VOID => Value::Null,
            Type::BOOL => bool::from_sql(of, raw)?.into(),
            Type::INT2 => i16::from_sql(of, raw)?.into(),
            Type::INT4 => i32::from_sql(of, raw)?.into(),
            Type::INT8 => i64::from_sql(of, raw)?.into(),
            // Through its digits, so that 0.1 stays 0.1.
            Type::FLOAT4 => f32::from_sql(of, raw)?.to_string().parse::<f64>()?.into(),
            Type::FLOAT8 => f64::from_sql(of, raw)?.into(),
            Type::NUMERIC => numeric(raw)?,
            Type::JSON => text(raw)?,
            // The first byte is the format's version.
            Type::JSONB => text(raw.get(1..).unwrap_or_default())?,
            _ if <&str as FromSql>::accepts(of) || matches!(of.kind(), Kind::Enum(_)) => text(raw)?,
            _ => {
                return Err(
                    format!("cannot read a `{of}`; help: select it as `CAST(… AS TEXT)`").into()
                );
            }
        }))
    }

    fn from_sql_null(_: &Type) -> Converted<Cell> {
        Ok(Cell(Value::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

/// What `SUM` and `AVG` give: a count, a weight, a sign and a scale, then digits in base 10,000.
fn numeric(raw: &[u8]) -> Converted<Value> {
    let words =
        Vec::from_iter(raw.chunks_exact(2).map(|pair| i16::from_be_bytes([pair[0], pair[1]])));
    let [_, weight, sign @ (0 | 0x4000), scale, ref digits @ ..] = words[..] else {
        return Ok(Value::Null);
    };
    let sign = if sign == 0 { "" } else { "-" };
    let exponent = 4 * (i32::from(weight) + 1 - i32::try_from(digits.len())?);
    let digits = String::from_iter(digits.iter().map(|digit| format!("{digit:04}")));
    let zeros = usize::try_from(exponent).ok().filter(|_| scale == 0);
    match zeros
        .and_then(|zeros| format!("{sign}0{digits}{}", "0".repeat(zeros)).parse::<i64>().ok())
    {
        Some(whole) => Ok(whole.into()),
        None => Ok(format!("{sign}0{digits}e{exponent}").parse::<f64>()?.into()),
    }
}
