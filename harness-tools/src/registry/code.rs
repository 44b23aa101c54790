//! A tool's typed Rust, behind functions from JSON to JSON.

use harness_core::panic::catch_message;
use harness_store::queue::Preview;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::schema::strict_schema;
use super::validate::InputSchema;
use super::{CallError, Context, Error, Execution, Guardrail};

/// What `#[harness::tool]` registers at link time.
#[derive(Debug)]
pub struct LinkedTool {
    /// The name by which the build knows it.
    pub function: &'static str,
    /// Makes its code; called only by a command that needs tools.
    pub code: fn() -> Code,
}

/// A tool's schema and functions.
pub struct Code {
    pub(super) schema: Json,
    /// Only a tool's own constructor names the validator, so a binary with no tools does not link it.
    /// Its tables would slow the start of every hook.
    check: Checks,
    pub(super) body: Body,
}

pub(super) enum Body {
    Read(Reads<Json>),
    Write { preview: Reads<Preview>, execute: Executes },
}

type Checks = Box<dyn Fn(&Json) -> Result<(), Error> + Send + Sync>;
type Reads<T> = Box<dyn Fn(&Json, &Context) -> Result<T, Error> + Send + Sync>;
type Executes = Box<dyn Fn(&Json, &Execution) -> Result<Json, Error> + Send + Sync>;

impl Code {
    /// A read tool.
    pub fn read<Input, Output>(read: fn(Input, &Context) -> Result<Output, Error>) -> Code
    where
        Input: DeserializeOwned + JsonSchema + 'static,
        Output: Serialize + 'static,
    {
        Code::of::<Input>(Body::Read(Box::new(move |input, context| {
            catch_panic(|| to_output(read(parse(input)?, context)))
        })))
    }

    /// A write tool.
    pub fn write<Input: DeserializeOwned + JsonSchema + 'static>(
        preview: fn(&Input, &Context) -> Result<Preview, Error>,
        execute: fn(&Input, &Execution) -> Result<Json, Error>,
    ) -> Code {
        Code::of::<Input>(Body::Write {
            preview: Box::new(move |input, context| {
                catch_panic(|| preview(&parse(input)?, context))
            }),
            execute: Box::new(move |input, execution| {
                catch_panic(|| execute(&parse(input)?, execution))
            }),
        })
    }

    fn of<Input: DeserializeOwned + JsonSchema>(body: Body) -> Code {
        let schema = strict_schema::<Input>();
        let validator = InputSchema::new(schema.clone());
        let check = Box::new(move |input: &Json| {
            validator.validate(input)?;
            catch_panic(|| parse::<Input>(input).map(drop))
        });
        Code { schema, check, body }
    }

    /// Validates `input` against the schema, and then checks that its type can be read from it.
    pub(super) fn check(&self, input: &Json) -> Result<(), Error> {
        (self.check)(input)
    }
}

/// A tool's result as JSON.
pub fn to_output(result: Result<impl Serialize, Error>) -> Result<Json, Error> {
    Ok(serde_json::to_value(result?)?)
}

/// Reads the input of a built-in tool. Its type alone checks it, which keeps the validator out of the stock binary.
pub(crate) fn read_input<Input: DeserializeOwned>(input: &Json) -> Result<Input, CallError> {
    parse(input).map_err(|error| Guardrail::InvalidInput.refuses(error))
}

fn parse<Input: DeserializeOwned>(input: &Json) -> Result<Input, Error> {
    let parsed = serde_path_to_error::deserialize(input).or_else(|error| {
        // A call without arguments has an empty object, but serde reads `()` only from null.
        if input.as_object().is_some_and(|fields| fields.is_empty()) {
            return Input::deserialize(&Json::Null).map_err(|_| error);
        }
        let mut input = input.clone();
        make_whole_numbers_integers(&mut input);
        serde_path_to_error::deserialize(input)
    });
    parsed.map_err(|error| match error.path().iter().next() {
        Some(_) => Error::new(format!("`{}` is wrong: {}", error.path(), error.inner())),
        None => Error::new(error.inner()),
    })
}

/// JSON Schema counts `1.0` as an integer, but serde does not.
fn make_whole_numbers_integers(value: &mut Json) {
    /// From here on, a float may have been rounded from another integer.
    const FIRST_INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Json::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        Json::Object(fields) => fields.values_mut().for_each(make_whole_numbers_integers),
        _ => {
            let whole = value.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < FIRST_INEXACT);
            if let Some(whole) = whole {
                *value = Json::from(whole as i64);
            }
        }
    }
}

/// Runs a project's code, so that a panic in it is an error and not the end of a server.
pub(crate) fn catch_panic<T>(code: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_message(code).unwrap_or_else(|it| Err(Error::new(format!("it panicked: {it}"))))
}
