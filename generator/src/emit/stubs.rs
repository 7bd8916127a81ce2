//! The stubs that carry a call from an outer codec `O` to an inner codec `I`. One generic stub per
//! function serves every pair of ABIs; the hub's `marshal` module does the work for each kind.

use super::rust::{self, ident};
use crate::Spec;
use crate::function::{Direction, Expression, Function, Param, Shape};
use crate::kind::{Class, Kind};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn stubs(spec: &Spec) -> TokenStream {
    spec.functions.iter().map(stub).collect()
}

/// The statements of one stub, by where they stand.
#[derive(Default)]
struct Body {
    divert: TokenStream,
    decode: TokenStream,
    prepare: TokenStream,
    arguments: Vec<TokenStream>,
    finish: TokenStream,
}

fn attempt(step: TokenStream) -> TokenStream {
    quote!(match #step {
        Ok(value) => value,
        Err(error) => return refuse::<O>(error, FUNCTION, object),
    })
}

fn in_codec(kind: &Kind, codec: &TokenStream) -> TokenStream {
    let canonical = rust::canonical(kind);
    match kind.class {
        Class::Status => quote!(StatusOn<#codec>),
        _ if kind.is_translated() => quote!(Encoded<#codec, #canonical>),
        _ => canonical,
    }
}

pub fn signature(function: &Function, codec: TokenStream) -> (Vec<TokenStream>, TokenStream) {
    let param = |param: &Param| rust::passed(param, in_codec(&param.kind, &codec));
    let returns = function.returns.as_ref().map_or(quote!(()), |kind| in_codec(kind, &codec));
    (function.params.iter().map(param).collect(), returns)
}

fn stub(function: &Function) -> TokenStream {
    let (name, slot) = (rust::snake(&function.name), rust::slot(&function.name));
    let names = rust::names(function);
    let (outer, outer_return) = signature(function, quote!(O));
    let (inner, inner_return) = signature(function, quote!(I));

    let mut body = Body::default();
    for param in &function.params {
        let argument = match param.kind.class {
            Class::Status => status(function, param, &mut body),
            Class::String => string(function, param, &mut body),
            _ if !param.kind.is_translated() => unchanged(param),
            _ if param.is_array() => array(function, param, &mut body),
            _ if param.is_by_value() => input(function, param, &mut body),
            _ => output(function, param, &mut body),
        };
        body.arguments.push(argument);
    }
    let object = match function.error_object().map(|param| (param, ident(&param.name))) {
        Some((param, name)) if param.is_by_value() => quote!(#name.0),
        Some((_, name)) => quote!(peek::<O, _>(#name).0),
        None => quote!(0),
    };
    let result = match &function.returns {
        _ if function.returns_code() => quote!(conclude::<O, I>(code, FUNCTION, object)),
        Some(kind) if kind.is_translated() => quote!(code.convert()),
        _ => quote!(code),
    };
    let Body { divert, decode, prepare, arguments, finish } = body;
    let recover = function.returns_code().then(|| quote!(let code = recovered::<I>(code);));
    let apart = rust::apart(function);
    quote! {
        #apart
        #[inline(never)]
        pub unsafe extern "C" fn #name<O: Codec, I: Codec>(#(#names: #outer),*) -> #outer_return {
            const FUNCTION: Function = #slot;
            #divert
            #decode
            let object = #object;
            #prepare
            assert_unlocked();
            let callee: unsafe extern "C" fn(#(#inner),*) -> #inner_return =
                transmute(I::entry(FUNCTION));
            let code = callee(#(#arguments),*);
            #recover
            #finish
            #result
        }
    }
}

fn unchanged(param: &Param) -> TokenStream {
    let name = ident(&param.name);
    quote!(#name)
}

/// Hands the whole call to the code for emulated requests.
fn to_emulated(function: &Function) -> TokenStream {
    let (name, names) = (rust::snake(&function.name), rust::names(function));
    quote!(return self::#name::<O, Emulated>(#(#names),*);)
}

fn input(function: &Function, param: &Param, body: &mut Body) -> TokenStream {
    let name = ident(&param.name);
    if param.is("request") && function.given_requests().is_some() {
        let to_emulated = to_emulated(function);
        body.divert
            .extend(quote!(if I::IS_BACKEND && #name.decode().is_emulated() { #to_emulated }));
    }
    if !param.kind.is_handle() {
        // A constant goes from one codec to the other in a single step.
        let crossed = format_ident!("inner_{name}");
        body.decode.extend(quote!(let (#crossed, #name) = (#name.convert(), #name.decode());));
        if param.when.is_some() {
            let significant = rust::significant(param, attempt);
            body.prepare
                .extend(quote!(let #crossed = if #significant { #crossed } else { unread() };));
        }
        return quote!(#crossed);
    }
    body.decode.extend(quote!(let #name = #name.decode();));
    if param.kind.class == Class::Hints || param.kind.class == Class::Directives {
        let strict = param.kind.class == Class::Directives;
        let significant = rust::significant(param, attempt);
        let lent = attempt(quote!(InfoCopy::new::<I>(#name, #significant, #strict)));
        body.prepare.extend(quote!(let #name = #lent;));
        return quote!(Encoded::encode(#name.handle()));
    }
    if param.is("datatype") && function.returns_code() {
        let encoded = format_ident!("inner_{name}");
        let is_its_count =
            |other: &&Param| other.of.as_ref() == Some(&param.name) && other.when.is_some();
        if let Some(count) = function.params.iter().find(is_its_count) {
            let significant = rust::significant(count, attempt);
            let is_ignored =
                quote!(reads_ignored::<I>() && !#name.is_predefined() && !#significant);
            body.prepare.extend(quote!(let #name = if #is_ignored { MPI_BYTE } else { #name };));
        }
        body.prepare.extend(quote! {
            let Some(#encoded) = Encoded::encode_if_present(#name) else {
                return refuse_absent::<O>(#name, FUNCTION, object);
            };
        });
        return quote!(#encoded);
    }
    quote!(Encoded::encode(#name))
}

fn output(function: &Function, param: &Param, body: &mut Body) -> TokenStream {
    let name = ident(&param.name);
    if !param.optional {
        let label = &param.name;
        let refusal = quote!(refuse_null::<O>(#label, FUNCTION, object));
        body.prepare.extend(quote!(if #name.is_null() { return #refusal; }));
    }
    if param.direction == Direction::InOut {
        if param.is("request") {
            let to_emulated = to_emulated(function);
            let is_emulated = quote!(I::IS_BACKEND && peek::<O, _>(#name).is_emulated());
            body.divert.extend(quote!(if #is_emulated { #to_emulated }));
        }
        body.prepare.extend(quote!(let mut #name = Updated::<O, I, _>::new(#name);));
        body.finish.extend(quote!(#name.finish();));
        return quote!(#name.inner());
    }

    let lasting: Vec<_> = lasting_arrays(function).map(storage).collect();
    let adjust = if param.kind.class == Class::Hints {
        quote!(adopt_info::<O, I>)
    } else if param.is("comm") {
        let makers = ident(match (&param.of, function.new_request()) {
            (None, _) => "NewMembers",
            (_, None) => "Parent",
            _ => "ParentWithoutBlocking",
        });
        let origin = origin(function);
        quote!(|new| note_comm::<I>(new, #origin, Makers::#makers))
    } else if param.is("group") {
        let origin = origin(function);
        quote!(|new| note_group::<I>(new, #origin))
    } else if param.is("request") && function.is_persistent_collective() {
        let given = function.params.iter().filter(|it| {
            it.is_by_value() && ["op", "datatype", "comm"].iter().any(|kind| it.is(kind))
        });
        let given = given.map(|param| ident(&param.name));
        quote!(|new| keep_operands::<I, _>(new, |held| { #(held.hold(#given);)* }, [#(#lasting.into_heap()),*]))
    } else if param.is("request") && !lasting.is_empty() {
        let persistent = function.traits.persistent;
        quote!(|new| keep_alive::<I>(new, #persistent, (#(#lasting.into_heap(),)*)))
    } else {
        quote!(identity)
    };
    body.prepare.extend(quote!(let mut #name = Output::<O, I, _>::new(#name);));
    body.finish.extend(quote!(#name.finish(#adjust);));
    quote!(#name.inner())
}

fn origin(function: &Function) -> TokenStream {
    let first = |kind, null| {
        let given = function.params.iter().find(|it| it.is(kind) && it.is_by_value());
        ident(given.map_or(null, |param| &param.name))
    };
    let (comm, group) = (first("comm", "MPI_COMM_NULL"), first("group", "MPI_GROUP_NULL"));
    quote!(Origin { comm: #comm, group: #group })
}

/// The converted arrays that the backend may read for as long as the new request lives.
fn lasting_arrays(function: &Function) -> impl Iterator<Item = &Param> {
    let lasts = function.new_request().is_some();
    let is_converted = |param: &Param| param.is_array() && param.kind.is_translated();
    function.params.iter().filter(move |param| lasts && is_converted(param))
}

fn storage(param: &Param) -> proc_macro2::Ident {
    format_ident!("{}_storage", param.name)
}

fn array(function: &Function, param: &Param, body: &mut Body) -> TokenStream {
    let (name, storage) = (ident(&param.name), storage(param));
    let length = rust::length(param.length().expect("the spec was checked"), attempt);
    let significant = rust::significant(param, attempt);

    if param.is("request") {
        let (converted, to_emulated) = (format_ident!("inner_{name}"), to_emulated(function));
        body.divert.extend(quote! {
            let mut #storage = Scratch::new();
            let Some(#converted) = Requests::<O, I>::new(#name, #length, &mut #storage) else {
                #to_emulated
            };
        });
        if param.direction == Direction::InOut {
            // A call that gives one index has changed no other request.
            let index = function.params.iter().find(|other| other.is("index") && !other.is_array());
            body.finish.extend(match index.map(|index| ident(&index.name)) {
                Some(index) => quote!(#converted.finish_one(code.is_success().then(|| *#index));),
                None => quote!(#converted.finish();),
            });
        }
        return quote!(#converted.inner());
    }

    // An array that is ignored may have a length that is garbage, unless a communicator gives it.
    let length = match param.when {
        Some(_) if !param.is("datatype") => quote!(if #significant { Some(#length) } else { None }),
        _ => quote!(Some(#length)),
    };
    if param.kind.class == Class::Directives {
        let lent = attempt(quote!(InfoCopies::<I>::new::<O>(#name, #length)));
        body.prepare.extend(quote!(let #name = #lent;));
        return quote!(#name.inner());
    }
    let lasts = lasting_arrays(function).next().is_some();
    let scratch = if lasts { quote!(Scratch::lasting()) } else { quote!(Scratch::new()) };
    body.prepare.extend(quote!(let mut #storage = #scratch;));
    if param.direction == Direction::Out {
        let array = quote!(OutputArray::<O, I, _>::new(#name, #length, &mut #storage));
        body.prepare.extend(quote!(let #name = #array;));
        body.finish.extend(quote!(#name.finish();));
        return quote!(#name.inner());
    }
    let array = match param.is("datatype") {
        true => attempt(quote!(datatypes::<O, I>(#name, #length, #significant, &mut #storage))),
        false => quote!(input_array::<O, I, _>(#name, #length, &mut #storage)),
    };
    body.prepare.extend(quote!(let #name = #array;));
    quote!(#name)
}

/// Whether a call that has succeeded has filled a status.
pub fn filled_if(param: &Param) -> TokenStream {
    let Some(Expression::Param(flag)) = &param.when else { return quote!(true) };
    let flag = ident(flag);
    quote!(*#flag != 0)
}

fn status(function: &Function, param: &Param, body: &mut Body) -> TokenStream {
    let (name, storage) = (ident(&param.name), storage(param));
    if param.direction != Direction::Out {
        body.prepare.extend(quote!(let mut #name = GivenStatus::<O, I>::new(#name);));
        if param.direction == Direction::InOut {
            body.finish.extend(quote!(#name.finish();));
        }
        return quote!(#name.inner());
    }

    let condition = filled_if(param);
    let Some(length) = param.length() else {
        body.prepare.extend(quote!(let mut #storage = MaybeUninit::uninit();));
        body.finish.extend(quote! {
            match code.is_success() {
                true if #condition => quick::take_status::<O, I>(&mut #storage, #name),
                true => {}
                false => quick::salvage_status::<O, I>(&mut #storage, #name),
            }
        });
        let is_completion = function.is_completion();
        return quote!(quick::status::<O, I>(&mut #storage, #name, #is_completion));
    };
    let length = rust::length(length, attempt);
    let filled = param
        .filled
        .as_deref()
        .map(ident)
        .map_or(length.clone(), |count| quote!(lengths::length(*#count)));
    body.prepare.extend(quote! {
        let mut #storage = Scratch::new();
        let #name = NewStatuses::<O, I>::new(#name, #length, &mut #storage);
    });
    body.finish.extend(quote!(#name.finish(code, || #condition, || #filled);));
    quote!(#name.inner())
}

fn string(function: &Function, param: &Param, body: &mut Body) -> TokenStream {
    let Shape::Limited(limit) = &param.shape else { return unchanged(param) };
    let (name, limit) = (ident(&param.name), rust::snake(limit));
    let length = function.params.iter().find(|other| other.of.as_ref() == Some(&param.name));
    let length = length.map_or(quote!(null_mut()), unchanged);
    body.prepare.extend(quote! {
        let (room, needed) = (const { limits::<O>().#limit }, const { limits::<I>().#limit });
        let mut #name = LimitedText::new(#name, room, needed);
    });
    body.finish.extend(quote!(#name.finish(code.is_success(), #length);));
    quote!(#name.inner())
}
