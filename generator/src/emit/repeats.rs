//! Serves a persistent collective by starting its nonblocking form again and again.

use super::rust::{self, ident, question_mark};
use crate::function::{Direction, Function, Param};
use proc_macro2::TokenStream;
use quote::quote;

pub fn body(function: &Function, nonblocking: &Function) -> TokenStream {
    let (method, names) = (rust::snake(&nonblocking.name), rust::names(nonblocking));
    let (mut hold, mut lend) = (TokenStream::new(), TokenStream::new());
    for param in function.params.iter().filter(|param| param.is("datatype") || param.is("op")) {
        let name = ident(&param.name);
        let Some(length) = param.length() else {
            hold.extend(quote!(held.hold(#name);));
            continue;
        };
        let length = rust::length(length, question_mark);
        let significant = rust::significant(param, question_mark);
        hold.extend(quote!(let #name = held.hold_array(#name, #length, #significant)?;));
        lend.extend(quote!(let #name = #name.as_ptr();));
    }
    let (slot, sides) =
        (rust::slot(&function.name), [Direction::In, Direction::Out].map(|it| side(function, it)));
    let others =
        ["op", "root", "comm"].into_iter().filter(|it| function.param(it).is_some()).map(ident);
    let others = Vec::from_iter(others);
    quote! {
        use chapters::collectives::{persistent::repeat, sides::*};
        let given = Arguments { sides: [#(#sides),*], #(#others: #others.into(),)* ..Arguments::default() };
        given.check(#slot, info)?;
        let mut held = Held::default();
        #hold
        *arguments::non_null(request, "request")? = repeat(#slot, given, held, move |comm, request| {
            #lend
            MPI.#method(#(#names),*)
        })?;
        Ok(())
    }
}

/// A buffer, and the arguments that follow it up to the next.
fn side(function: &Function, direction: Direction) -> TokenStream {
    let is_buffer = |param: &&Param| param.is("collective_buffer");
    let fits = |param: &&Param| [direction, Direction::InOut].contains(&param.direction);
    let mut rest = function.params.iter().skip_while(|it| !(is_buffer(it) && fits(it)));
    let buffer = rest.next().map(|param| ident(&param.name)).into_iter();
    let mut numbers = ["counts", "places"].into_iter();
    let fields = rest.take_while(|it| !is_buffer(it)).filter_map(|param| {
        let field = ident(match param.kind.name.as_str() {
            "int" => numbers.next()?,
            "aint" => "wide_places",
            "datatype" => "datatypes",
            _ => return None,
        });
        let (shape, name) =
            (ident(if param.is_array() { "Each" } else { "Same" }), ident(&param.name));
        Some(quote!(#field: PerPeer::#shape(#name)))
    });
    let is_count = |param: &&Param| param.is("int") && param.direction == Direction::In;
    let after_buffer = function.params.iter().skip_while(|it| !(is_buffer(it) && fits(it))).skip(1);
    let blocks = after_buffer.take_while(|it| !is_buffer(it)).find(is_count).map(|count| {
        let length = count.length().map_or(quote!(1), |it| rust::length(it, question_mark));
        let significant = rust::significant(count, question_mark);
        quote!(blocks: if #significant { #length } else { 0 },)
    });
    quote!(Side { #blocks #(buffer: #buffer,)* #(#fields,)* ..Side::default() })
}
