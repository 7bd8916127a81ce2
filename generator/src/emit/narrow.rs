//! Serves a large-count form through the function that it widens. The hub's `large` module does
//! the work for counts that do not fit.

use super::rust::{self, ident, question_mark};
use crate::Spec;
use crate::function::{Direction, Function, Param, Role};
use crate::kind::Class;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn body(spec: &Spec, function: &Function) -> TokenStream {
    let small = function.small.as_deref().and_then(|name| spec.function(name));
    let small = small.expect("only a large-count form is narrowed");
    let (slot, names) = (rust::slot(&small.name), rust::names(small));
    let types = small.params.iter().map(rust::canonical_param);
    // The hub's own function has come here, so it must not be called again.
    let table = if small.traits.role == Role::Hub { quote!(BACKEND) } else { quote!(HUB) };
    let callee = quote! {
        let callee: unsafe extern "C" fn(#(#types),*) -> Code = transmute(#table.entry(#slot));
    };
    let call = quote!(raised(callee(#(#names),*)));
    let persistent = function.traits.persistent;
    if function.traits.piecewise {
        let pieces = piecewise(function, call, persistent);
        return quote!(#callee #pieces);
    }

    let mut steps = Steps::default();
    for param in function.params.iter().filter(|param| param.narrow.is_some()) {
        match param.direction {
            _ if param.is_array() => array(function, param, &mut steps),
            Direction::In => input(param, &mut steps),
            _ => output(param, &mut steps),
        }
    }
    let Steps { before, rebind, mut after, lasting } = steps;
    if let Some(request) = function.new_request().filter(|_| !lasting.is_empty()) {
        let request = ident(&request.name);
        after.extend(quote!(*#request = keep_with(*#request, #persistent, (#(#lasting,)*));));
    }
    quote!(#callee #before #rebind #call?; #after Ok(()))
}

#[derive(Default)]
struct Steps {
    before: TokenStream,
    /// Gives the parameters' names to the narrowed values, once nothing needs the originals.
    rebind: TokenStream,
    after: TokenStream,
    lasting: Vec<TokenStream>,
}

fn input(param: &Param, steps: &mut Steps) {
    let (name, label) = (ident(&param.name), &param.name);
    let Some(datatype) = param.of.as_deref().map(ident) else {
        return steps.rebind.extend(quote!(let #name = large::narrow(#name, #label)?;));
    };
    let (lump, significant) =
        (format_ident!("{name}_lump"), rust::significant(param, question_mark));
    steps
        .before
        .extend(quote!(let #lump = large::Lump::new(#name, #datatype, || Ok(#significant))?;));
    steps.rebind.extend(quote!(let (#name, #datatype) = (#lump.count, #lump.datatype);));
}

fn output(param: &Param, steps: &mut Steps) {
    let (name, label) = (ident(&param.name), &param.name);
    let (wide, narrow) = (format_ident!("wide_{name}"), format_ident!("narrow_{name}"));
    let initial = match param.direction {
        Direction::InOut => quote!(large::narrow(*#wide, #label)?),
        _ => quote!(0),
    };
    steps.before.extend(quote! {
        let #wide = argument::reference_mut(#name, #label)?;
        let mut #narrow = #initial;
    });
    steps.rebind.extend(quote!(let #name = &raw mut #narrow;));
    steps.after.extend(quote!(*#wide = #narrow as _;));
}

fn array(function: &Function, counts: &Param, steps: &mut Steps) {
    // Displacements are narrowed together with the counts of the same datatype.
    if !counts.is("large") {
        return;
    }
    let (name, blocks) = (ident(&counts.name), format_ident!("{}_blocks", counts.name));
    let length = rust::length(counts.length().expect("the spec was checked"), question_mark);
    let significant = rust::significant(counts, question_mark);
    let is_partner = |other: &&Param| other.is("aint") && other.is_array() && other.of == counts.of;
    let displacements = function.params.iter().find(is_partner).map(|param| ident(&param.name));
    let given_displacements =
        displacements.as_ref().map_or(quote!(None), |name| quote!(Some(#name)));
    let datatype = counts.of.as_deref().and_then(|name| function.param(name));

    let unit = match datatype.map(|param| (param.is_array(), ident(&param.name))) {
        None => quote!(large::Unit::Fixed),
        Some((false, datatype)) => {
            steps.rebind.extend(quote!(let #datatype = #blocks.datatype().unwrap_or(#datatype);));
            quote!(large::Unit::Common(#datatype))
        }
        Some((true, datatypes)) => {
            steps
                .rebind
                .extend(quote!(let #datatypes = #blocks.datatypes().unwrap_or(#datatypes);));
            quote!(large::Unit::Each(#datatypes))
        }
    };
    steps.before.extend(quote! {
        let #blocks = large::Blocks::narrow(#name, #given_displacements, #unit, #length, #significant)?;
    });
    steps.rebind.extend(quote!(let #name = #blocks.counts();));
    steps.rebind.extend(displacements.map(|name| quote!(let #name = #blocks.displacements();)));
    steps.lasting.push(quote!(#blocks));
}

/// A reduction works on each element alone, so it can be done a piece at a time.
fn piecewise(function: &Function, call: TokenStream, persistent: bool) -> TokenStream {
    let count = function.params.iter().find(|param| param.narrow.is_some());
    let count = count.expect("the spec was checked");
    let (name, significant) = (ident(&count.name), rust::significant(count, question_mark));
    let is_buffer = |param: &&Param| matches!(param.kind.class, Class::Memory | Class::Sentinel);
    let buffers = function.params.iter().filter(is_buffer).map(|param| ident(&param.name));
    let (requests, request) = match function.new_request().map(|param| ident(&param.name)) {
        Some(request) => (quote!(Some((#request, #persistent))), quote!(#request)),
        None => (quote!(None), quote!(_)),
    };
    quote! {
        large::piecewise(#name, datatype, || Ok(#significant), #requests, |offset, #name, #request| {
            #(let #buffers = large::Shift::shift(#buffers, offset);)*
            #call
        })
    }
}
