//! Goes through the text: the rows of streams, the columns of a table, loops, and the operations in them.

use super::{
    MOST_OPERATIONS, Mistake, Parsed, arguments,
    expression::{Variables, is_count},
    loops,
    operation::{IssueOrder, Operation, Repeat, Sheet},
    phrase::{self, Context, Phrase},
    streams::{StreamName, Traits},
    tokens::{Kind, Token, closing, rest_of_line, spelled},
    vocabulary::{self, Verb},
};
use crate::{CHUNK_INDEX, Lane};

const DEEPEST_LOOP: usize = 3;
/// Bounds the work on loops that issue nothing.
const MOST_ROUNDS: usize = 4 * MOST_OPERATIONS;
/// In tokens.
const LONGEST_LABEL: usize = 24;

/// What an operation that names no stream goes by.
#[derive(Clone, Default)]
struct Scope {
    variables: Variables,
    /// The row's lane, and whether its label stands on a line of its own, above its operations.
    row: Option<(Lane, bool)>,
    /// The lanes of a table's columns.
    columns: Vec<Lane>,
    /// The stream of the innermost loop's round, and whether the loop named it.
    turn: Option<(StreamName, bool)>,
    /// The outermost loop and its round.
    round: Option<(usize, usize)>,
    depth: usize,
}

#[derive(Default)]
struct Reader {
    sheet: Sheet,
    rounds: usize,
    /// The operations of this list that name no stream, and are not yet placed.
    unplaced: Vec<(Phrase, usize)>,
}

pub fn read(tokens: &[Token]) -> Parsed<Sheet> {
    let mut reader = Reader::default();
    reader.block(tokens, Scope::default())?;
    Ok(reader.sheet)
}

fn divides_cells(token: &Token) -> bool {
    token.is('\t') || token.is('|')
}

impl Reader {
    fn block(&mut self, tokens: &[Token], mut scope: Scope) -> Parsed<()> {
        let outer_row = scope.row;
        let mut at = 0;
        let mut line_start = 0;
        while let Some(token) = tokens.get(at) {
            let rest = &tokens[at..];
            let is_first = tokens[line_start..at].iter().all(|token| token.separates() || token.is('{'));
            if token.kind == Kind::Break || token.is(';') || loops::starts(token) {
                self.place_list(None, &scope)?;
            }
            at += if token.kind == Kind::Break {
                let goes_on = at > 0 && (tokens[at - 1].is(',') || tokens[at - 1].kind == Kind::Arrow)
                    || rest.get(1).is_some_and(|next| next.kind == Kind::Arrow);
                if !goes_on && scope.row.is_some_and(|(_, is_heading)| !is_heading) {
                    scope.row = outer_row;
                }
                line_start = at + 1;
                1
            } else if token.separates() || scope.row.is_some() && "{}[]".contains(&token.text) {
                1
            } else if loops::ends(token) && (scope.depth > 0 || scope.row.is_none()) {
                1 + usize::from(rest.get(1).is_some_and(loops::starts))
            } else if loops::starts(token) {
                self.repeat(rest, &scope)?
            } else if is_first && self.read_whole_line(rest_of_line(&tokens[line_start..]), &mut scope)? {
                rest_of_line(rest).len()
            } else if let Some(length) = self.read_label(rest, is_first, &mut scope)? {
                length
            } else {
                let line = rest_of_line(&tokens[line_start..]);
                let cell = tokens[line_start..at].iter().filter(|token| divides_cells(token)).count();
                if let Some(lane) = scope.columns.get(cell - usize::from(line[0].is('|'))) {
                    scope.row = Some((*lane, false));
                }
                let in_list = scope.row.is_some() && line.iter().any(Token::separates);
                self.operation(rest, in_list, &scope)?
            };
        }
        self.place_list(None, &scope)
    }

    fn repeat(&mut self, tokens: &[Token], scope: &Scope) -> Parsed<usize> {
        let line = tokens[0].line;
        if scope.depth == DEEPEST_LOOP {
            return Err(Mistake::TooDeep(DEEPEST_LOOP).at(line));
        }
        let found = loops::read(tokens, &scope.variables)?;
        let group = self.sheet.operations.len();
        for (round, value) in found.values.iter().enumerate() {
            self.rounds += 1;
            if self.rounds > MOST_ROUNDS {
                return Err(Mistake::TooManyOperations.at(line));
            }
            let named = found.streams.get(round % found.streams.len().max(1)).cloned();
            let mut inner = Scope {
                turn: Some(named.map_or((StreamName::numbered(*value), false), |name| (name, true))),
                round: scope.round.or(Some((group, round))),
                depth: scope.depth + 1,
                ..scope.clone()
            };
            inner.variables.set(&found.letter, *value);
            self.block(found.body, inner)?;
        }
        Ok(found.length)
    }

    /// Reads "n = 5", an issue order or the head of a table, and says whether the line was one.
    fn read_whole_line(&mut self, line: &[Token], scope: &mut Scope) -> Parsed<bool> {
        let words = spelled(line).to_lowercase().replace(['-', ':', '.', '(', ')'], " ");
        let is_filler = |word: &&str| ["issue", "issued", "order", "launch"].contains(word);
        let meant: Vec<&str> = words.split_whitespace().filter(|word| !is_filler(word)).collect();
        let colon = line.iter().position(|token| token.is(':'));
        let statement = line.split(|token| token.is(';')).next().unwrap_or_default();
        let statement =
            &statement[statement.iter().take_while(|it| it.is_word(&["int", "const", "let"])).count()..];
        let cells: Vec<&[Token]> = line.split(divides_cells).filter(|cell| !cell.is_empty()).collect();
        let heads: Option<Vec<StreamName>> =
            cells.iter().map(|cell| StreamName::whole(cell, &scope.variables)).collect();
        if meant == ["breadth", "first"] {
            self.sheet.order = IssueOrder::BreadthFirst;
        } else if meant == ["depth", "first"] {
            self.sheet.order = IssueOrder::AsWritten;
        } else if let Some(at @ 1..) = colon
            && line[..at].iter().all(|word| is_filler(&word.text.to_lowercase().as_str()))
        {
            // With no rows above it, the list is the operations themselves.
            if self.sheet.operations.is_empty() {
                self.block(&line[at + 1..], scope.clone())?;
            } else if at + 1 < line.len() {
                self.sheet.order = IssueOrder::Listed(line[at + 1..].to_vec());
            }
        } else if let [name, equals, value @ ..] = statement
            && is_count(&name.text)
            && equals.is('=')
            && statement.len() + 1 >= line.len() - line.iter().take_while(|it| *it != name).count()
        {
            let count = scope.variables.evaluate(value).filter(|count| *count > 0);
            scope.variables.set(&name.text, count.ok_or(Mistake::Expression(spelled(value)).at(name.line))?);
        } else if let Some(heads) = heads.filter(|heads| heads.len() > 1) {
            let ids = heads.iter().map(|name| self.sheet.streams.id(name, Traits::default(), line[0].line));
            scope.columns = ids.map(|id| id.map(Lane::Stream)).collect::<Parsed<_>>()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads "Stream 1 (priority -1):" and gives its length.
    fn read_label(&mut self, tokens: &[Token], is_first: bool, scope: &mut Scope) -> Parsed<Option<usize>> {
        let line = rest_of_line(tokens);
        let is_name = |token: &&Token| {
            matches!(token.kind, Kind::Word | Kind::Number | Kind::Quoted) && !token.separates()
        };
        let spelled_as_stream = StreamName::leading(line, &scope.variables).map(|(_, length)| length);
        let any_words =
            line.iter().take(if is_first { LONGEST_LABEL } else { 1 }).take_while(is_name).count();
        let with_brackets = |name: usize| {
            let brackets = closing(&line[name..]).filter(|_| !line[name].is('{'));
            (name, name + brackets.map_or(0, |end| end + 1))
        };
        // In "K1: 3" the number is a length.
        let has_colon = |&(name, end): &(usize, usize)| {
            let is_length = line.get(end + 1).is_some_and(|next| next.kind == Kind::Number);
            name > 0 && line.get(end).is_some_and(|colon| colon.is(':')) && !is_length
        };
        let marked =
            [spelled_as_stream.unwrap_or(0), any_words].map(with_brackets).into_iter().find(has_colon);
        // With no colon, square brackets hold the operations.
        let unmarked = |name: usize| {
            if line.get(name).is_some_and(|it| it.is('[')) { (name, name) } else { with_brackets(name) }
        };
        let Some((name, end)) = marked.or(spelled_as_stream.filter(|_| is_first).map(unmarked)) else {
            return Ok(None);
        };
        self.place_list(None, scope)?;
        let words = &line[..name];
        let inside = line.get(name + 1..end - 1).unwrap_or_default();
        let length = end + usize::from(line.get(end).is_some_and(|sign| sign.is(':') || sign.is('=')));
        let mut traits = arguments::traits(inside)?;
        let gpu = arguments::gpu(words).transpose()?;
        traits.gpu = traits.gpu.or(gpu);
        if arguments::split(inside).into_iter().any(arguments::says_first) {
            self.sheet.order = IssueOrder::LineFirst(line[0].line);
        }
        let is_heading = line[length..].iter().all(|token| token.is('{'));
        let is_host =
            words[0].is_word(&["host", "cpu"]) && !words.iter().any(|word| word.is_word(&["stream"]));
        let is_stream = spelled_as_stream == Some(name)
            || gpu.is_some()
            || !inside.is_empty()
            || words.iter().any(|word| word.is_word(&["stream"]) || word.kind == Kind::Quoted);
        scope.columns.clear();
        scope.row = if is_host {
            Some((Lane::Host, is_heading))
        } else if is_stream || !is_heading && !loops::starts(&line[length]) {
            let id =
                self.sheet.streams.id(&StreamName::any(words, &scope.variables), traits, line[0].line)?;
            Some((Lane::Stream(id), is_heading))
        } else {
            // "Version 2:" is a caption.
            None
        };
        Ok(Some(length))
    }

    fn operation(&mut self, tokens: &[Token], in_list: bool, scope: &Scope) -> Parsed<usize> {
        let line = tokens[0].line;
        let phrase = phrase::read(
            tokens,
            &Context { variables: &scope.variables, streams: &self.sheet.streams, in_list },
        )?;
        let length = phrase.length;
        if self.sheet.operations.len() + self.unplaced.len() == MOST_OPERATIONS {
            return Err(Mistake::TooManyOperations.at(line));
        }
        if phrase.arguments.issued_first {
            self.sheet.order = IssueOrder::LineFirst(line);
        }
        let stream = phrase.arguments.stream.clone();
        let is_placed = stream.is_some() || scope.row.is_some();
        let shared = stream.filter(|_| phrase.places_list);
        self.unplaced.push((phrase, line));
        if is_placed {
            self.place_list(shared.as_ref(), scope)?;
        }
        Ok(length)
    }

    fn place_list(&mut self, shared: Option<&StreamName>, scope: &Scope) -> Parsed<()> {
        for (phrase, line) in std::mem::take(&mut self.unplaced) {
            let named = phrase.arguments.stream.as_ref().or(shared);
            let row = scope.row.map(|(lane, _)| lane).filter(|_| named.is_none());
            let name = phrase.name();
            let is_for_host = match phrase.verb {
                Verb::DeviceSynchronize | Verb::PeerAccess => true,
                Verb::HostWork => named.is_none() && row.is_none(),
                Verb::Synchronize => {
                    named.is_none() && (row.is_none() && scope.turn.is_none() || !name.is_empty())
                }
                _ => phrase.arguments.blocking,
            };
            let lane = match row {
                _ if is_for_host => Lane::Host,
                Some(lane) => lane,
                None => {
                    let stream = named.cloned().unwrap_or_else(|| unnamed_stream(&phrase, scope));
                    Lane::Stream(self.sheet.streams.id(&stream, Traits::default(), line)?)
                }
            };
            let repeat =
                scope.round.map(|(group, round)| Repeat { group, round, pattern: pattern(&phrase, round) });
            let is_host_work =
                lane == Lane::Host && phrase.verb == Verb::Kernel && !vocabulary::looks_like_kernel(&name);
            let verb = if is_host_work { Verb::HostWork } else { phrase.verb };
            let mut details = phrase.arguments.details;
            if verb == Verb::PeerAccess && details.gpus.is_empty() && !name.is_empty() {
                return Err(Mistake::Unexpected(name).at(line));
            }
            details.units = details.units.filter(|units| *units != 1);
            self.sheet.operations.push(Operation {
                line,
                verb,
                name,
                lane,
                in_row: row.is_some(),
                details,
                repeat,
            });
        }
        Ok(())
    }
}

/// A chunk has a stream to itself. Anything else goes into the default stream, as in CUDA.
fn unnamed_stream(phrase: &Phrase, scope: &Scope) -> StreamName {
    let is_event = matches!(phrase.verb, Verb::Record | Verb::Wait);
    match (&scope.turn, phrase.arguments.index.filter(|_| !is_event)) {
        (Some((stream, true)), _) | (Some((stream, _)), None) => stream.clone(),
        (_, Some(index)) => StreamName::numbered(index),
        (None, None) => StreamName::default_stream(),
    }
}

fn pattern(phrase: &Phrase, round: usize) -> Option<String> {
    let has_operands = !phrase.arguments.operands.is_empty();
    match phrase.arguments.index.map(|index| index.saturating_sub(round as i64)) {
        None => Some(phrase.name()),
        Some(0) if !has_operands => Some(format!("{}{CHUNK_INDEX}", phrase.stem)),
        Some(1) if !has_operands => Some(phrase.stem.clone()),
        Some(_) => None,
    }
}
