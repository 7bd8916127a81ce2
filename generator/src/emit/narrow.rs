//! Serves a large-count form through the function that it widens. The hub's `large_counts` module does
//! the work for counts that do not fit.

use super::rust::{self, ident, question_mark};
use super::stubs::{evaluate, signature};
use crate::Spec;
use crate::function::{Direction, Fallback, Function, Param, Role};
use crate::kind::Class;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn body(spec: &Spec, function: &Function) -> TokenStream {
    let small = function.small.as_deref().and_then(|name| spec.function(name));
    let small = small.expect("only a large-count form is narrowed");
    let (slot, names) = (rust::slot(&small.name), rust::names(small));
    let types = small.params.iter().map(rust::canonical_param);
    let callee = quote! {
        let callee: unsafe extern "C" fn(#(#types),*) -> Code = transmute(MPI.entry(#slot));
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
    match function.new_request().filter(|_| !lasting.is_empty()).map(|it| ident(&it.name)) {
        Some(new) => {
            after.extend(quote!(*#new = blocks::keep_with(*#new, #persistent, [#(#lasting),*]);))
        }
        None => after.extend(quote!(#(#lasting.copy_out()?;)*)),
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
        return steps.rebind.extend(quote!(let #name = arguments::narrow(#name, #label)?;));
    };
    let (lump, significant) =
        (format_ident!("{name}_lump"), rust::significant(param, question_mark));
    steps.before.extend(
        quote!(let #lump = large_counts::Lump::new(#name, #datatype, || Ok(#significant))?;),
    );
    steps.rebind.extend(quote!(let (#name, #datatype) = (#lump.count, #lump.datatype);));
}

fn output(param: &Param, steps: &mut Steps) {
    let (name, label) = (ident(&param.name), &param.name);
    let (wide, narrow) = (format_ident!("wide_{name}"), format_ident!("narrow_{name}"));
    let initial = match param.direction {
        Direction::InOut => quote!(arguments::narrow(*#wide, #label)?),
        _ => quote!(0),
    };
    steps.before.extend(quote! {
        let #wide = arguments::non_null(#name, #label)?;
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
        None => quote!(blocks::Unit::Fixed),
        Some((false, datatype)) => {
            steps.rebind.extend(quote!(let #datatype = #blocks.datatype().unwrap_or(#datatype);));
            quote!(blocks::Unit::Common(#datatype))
        }
        Some((true, datatypes)) => {
            steps
                .rebind
                .extend(quote!(let #datatypes = #blocks.datatypes().unwrap_or(#datatypes);));
            quote!(blocks::Unit::Each(#datatypes))
        }
    };
    let earlier = function.params.iter().take_while(|param| param.name != counts.name);
    let buffer = earlier.filter(|param| param.is("collective_buffer")).last();
    let buffer = buffer.expect("counts follow their buffer");
    let (is_output, lasts) = (buffer.direction != Direction::In, function.new_request().is_some());
    let buffer = ident(&buffer.name);
    steps.before.extend(quote! {
        let arrays = if #significant { Some((#name, #given_displacements, #length)) } else { None };
        let mut #blocks = blocks::Blocks::default();
        #blocks.narrow((#buffer, #is_output), arrays, #unit, #lasts)?;
    });
    steps.rebind.extend(quote!(let #buffer = #blocks.buffer;));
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
        large_counts::piecewise(#name, datatype, || Ok(#significant), #requests, |offset, #name, #request| {
            #(let #buffers = large_counts::Shift::shift(#buffers, offset);)*
            #call
        })
    }
}

/// Arrays that a request may read would have to outlive the call.
pub fn has_shortcut(function: &Function) -> bool {
    let is_given = |it: &Param| {
        it.direction == Direction::In && (!it.is_array() || function.new_request().is_none())
    };
    let is_narrowed = function.traits.fallback == Fallback::Narrow
        && (function.traits.role == Role::Translated || function.traits.direct);
    is_narrowed && function.params.iter().filter(|it| it.narrow.is_some()).all(is_given)
}

/// For a front whose backend lacks the large form: where all counts fit, the call becomes the front's plain one.
pub fn shortcuts(spec: &Spec) -> TokenStream {
    let shortcut = |function: &Function| {
        let small =
            function.small.as_deref().and_then(|name| spec.function(name)).expect("it is narrowed");
        let (name, names) = (rust::snake(&function.name), rust::names(function));
        let (slot, small_slot) = (rust::slot(&function.name), rust::slot(&small.name));
        let ((types, returns), small_types) =
            (signature(function, quote!(O)), signature(small, quote!(O)).0);
        let general = quote! {{
            cold_path();
            let general: unsafe extern "C" fn(#(#types),*) -> #returns = transmute(through_hub::<O>(#slot));
            return general(#(#names),*);
        }};
        let raised = |step| quote!(match #step { Ok(value) => value, Err(error) => return refuse::<O>(error, #slot, ()) });
        let (mut steps, mut lengths) = (TokenStream::new(), super::stubs::Lengths::default());
        let arguments = Vec::from_iter(function.params.iter().map(|param| {
            let (name, own) = (ident(&param.name), format_ident!("narrow_{}", param.name));
            let Some(kind) = param.narrow.as_ref().map(rust::canonical) else { return quote!(#name) };
            let Some(length) = param.length() else {
                steps.extend(quote!(let Ok(#own) = #kind::try_from(#name) else #general;));
                return quote!(#own);
            };
            let (room, length) = (format_ident!("{name}_room"), lengths.once(function, length, raised, &mut steps));
            let significant = param.when.as_ref().map_or(quote!(true), |it| evaluate(function, it, raised));
            steps.extend(quote! {
                let mut #room = [MaybeUninit::uninit(); _];
                let Some(#own) = narrowed(#name, if #significant { #length } else { 0 }, &mut #room) else #general;
            });
            quote!(#own)
        }));
        quote! {
            #[unsafe(link_section = ".text.generated")]
            pub unsafe extern "C" fn #name<O: Exporting>(#(#names: #types),*) -> #returns {
                #steps
                let plain: unsafe extern "C" fn(#(#small_types),*) -> #returns = transmute(O::export(#small_slot));
                plain(#(#arguments),*)
            }
        }
    };
    spec.functions.iter().filter(|function| has_shortcut(function)).map(shortcut).collect()
}
