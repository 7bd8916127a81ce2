//! The functions that Fortran calls. Each takes its arguments by reference, and calls the stub for the
//! Fortran codec `O`. The hub's `fortran` module does the work for each kind.

use super::rules::{Form, detaches, has_ierror, is_choice, is_omitted, is_text, params, slots};
use crate::Spec;
use crate::emit::rust::{self, ident};
use crate::emit::stubs::signature;
use crate::function::{Direction, Function, Param};
use crate::kind::Class;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub fn entries(spec: &Spec) -> TokenStream {
    let slots = slots(spec);
    let functions = slots.iter().map(|&(function, form)| match form {
        Form::Modern if !detaches(function) => with_descriptors(function),
        _ => entry(function, form),
    });
    let (count, names) = (slots.len(), slots.iter().map(|&(function, form)| name(function, form)));
    quote! {
        pub const COUNT: usize = #count;
        pub const fn all<O: FortranCodec>() -> [Entry; COUNT] { [#(Entry(#names::<O> as *const ())),*] }
        #(#functions)*
    }
}

pub fn name(function: &Function, form: Form) -> Ident {
    format_ident!(
        "{}_{}",
        rust::snake(&function.name),
        if form == Form::Plain { "f" } else { "f08" }
    )
}

/// The length of a string, which follows all other arguments.
fn length(param: &Param) -> Ident {
    format_ident!("{}_length", param.name)
}

/// The entry's own parameters, as names and types.
fn declared(function: &Function) -> (Vec<Ident>, Vec<TokenStream>) {
    let given = params(function).map(|param| (ident(&param.name), quote!(*mut c_void)));
    let ierror = has_ierror(function).then(|| (ident("ierror"), quote!(*mut c_int)));
    let lengths =
        params(function).filter(|param| is_text(param)).map(|param| (length(param), quote!(usize)));
    given.chain(ierror).chain(lengths).unzip()
}

#[derive(Default)]
struct Steps {
    prepare: TokenStream,
    finish: TokenStream,
}

fn entry(function: &Function, form: Form) -> TokenStream {
    let (name, slot) = (name(function, form), rust::slot(&function.name));
    let ((names, types), (inner, inner_returns)) =
        (declared(function), signature(function, quote!(O)));
    let mut steps = Steps::default();
    let arguments: Vec<_> =
        function.params.iter().map(|param| argument(function, param, form, &mut steps)).collect();
    let (returns, result) = match has_ierror(function) {
        true => (quote!(()), quote!(set_ierror(ierror, code.0))),
        false => (inner_returns.clone(), quote!(code)),
    };
    let Steps { prepare, finish } = steps;
    let apart = rust::apart(function);
    quote! {
        #apart
        pub unsafe extern "C" fn #name<O: FortranCodec>(#(#names: #types),*) -> #returns {
            #prepare
            let callee: unsafe extern "C" fn(#(#inner),*) -> #inner_returns = transmute(STUBS[#slot as usize].load(Ordering::Relaxed));
            let code = callee(#(#arguments),*);
            #finish
            #result
        }
    }
}

fn argument(function: &Function, param: &Param, form: Form, steps: &mut Steps) -> TokenStream {
    let (name, temporary) = (ident(&param.name), format_ident!("own_{}", param.name));
    let (is_input, narrow) = (param.direction == Direction::In, function.traits.narrow);
    let mut through = |value: TokenStream, finish: TokenStream| {
        steps.prepare.extend(quote!(let mut #temporary = #value;));
        steps.finish.extend(finish);
        quote!(&raw mut #temporary)
    };
    match param.kind.name.as_str() {
        _ if is_omitted(function, param) => quote!(std::mem::zeroed()),
        _ if is_text(param) => text(function, param, steps),
        _ if param.kind.class == Class::Callback => {
            let adapter = rust::snake(&param.kind.name);
            let position = function
                .params
                .iter()
                .filter(|it| it.kind.class == Class::Callback)
                .position(|it| it.name == param.name);
            let position = position.filter(|_| function.param("extra_state").is_some()).into_iter();
            quote!(callbacks::#adapter::<O>(#name #(, #position)*))
        }
        // Where a call may receive in place, its count depends on that. The vendors' bindings look
        // for it nowhere else.
        "collective_buffer" if !is_input && !function.depends_on(param) => {
            quote!(Encoded::new(sentinels::buffer::<O>(#name).addr()))
        }
        "collective_buffer" | "attached_buffer" | "weights" => {
            let convert = ident(&param.kind.name);
            quote!(sentinels::#convert::<O>(#name))
        }
        _ if is_choice(param) => quote!(sentinels::buffer::<O>(#name)),
        "detached_buffer" if form == Form::Plain => through(quote!(Encoded::new(0)), quote!()),
        "detached_buffer" => through(
            quote!(Encoded::new(0)),
            quote!(*#name.cast() = sentinels::detached::<O>(#temporary);),
        ),
        "pointer" if param.name == "extra_state" => {
            let functions =
                function.params.iter().filter(|other| other.kind.class == Class::Callback);
            let functions = functions.map(|other| ident(&other.name));
            match function.new_request() {
                Some(_) => quote!(callbacks::context_of_request([#(#functions),*], #name)),
                None => {
                    quote!(callbacks::context(&[#(#functions),*], attributes::read(#name, #narrow), #narrow))
                }
            }
        }
        "pointer" => quote!(#name.cast()),
        "attribute" if is_input => quote!(attributes::cell(attributes::read(#name, #narrow))),
        "attribute" => {
            let keyval = ident(&function.params[1].name);
            let value = quote!(attributes::value::<O>(*#keyval.cast(), #temporary));
            through(
                quote!(null_mut()),
                quote!(if code.is_success() && *flag.cast::<c_int>() != 0 { attributes::write(#name, #narrow, #value); }),
            )
        }
        "aint" if narrow => narrow_address(param, steps),
        "status" if param.direction == Direction::Out => {
            let convert = ident(if param.is_array() { "statuses" } else { "status" });
            quote!(sentinels::#convert::<O>(#name))
        }
        "error_code" if param.is_array() => quote!(sentinels::error_codes::<O>(#name)),
        "index" => index(function, param, steps),
        "logical" if !is_input && !param.is_array() => {
            steps.finish.extend(quote!(make_logical(#name.cast());));
            quote!(#name.cast())
        }
        "ranges" => quote!(#name.cast()),
        _ if param.is_by_value() => quote!(*#name.cast()),
        _ => quote!(#name.cast()),
    }
}

fn narrow_address(param: &Param, steps: &mut Steps) -> TokenStream {
    let (name, wide) = (ident(&param.name), format_ident!("wide_{}", param.name));
    if param.is_array() {
        steps.prepare.extend(quote!(let #wide = widened(#name.cast(), *count.cast());));
        return quote!(#wide.as_ptr());
    }
    if param.direction == Direction::In {
        return quote!(attributes::read(#name, true));
    }
    steps.prepare.extend(quote!(let mut #wide = 0;));
    steps.finish.extend(quote!(attributes::write(#name, true, #wide);));
    quote!(&raw mut #wide)
}

/// Fortran counts from 1.
fn index(function: &Function, param: &Param, steps: &mut Steps) -> TokenStream {
    let name = ident(&param.name);
    let count = function.params.iter().find_map(|other| other.filled.as_deref()).map(ident);
    let unset = count.as_ref().unwrap_or(&name);
    steps.prepare.extend(quote!(*#unset.cast() = MPI_UNDEFINED;));
    let count = count.map_or(quote!(1), |count| quote!(*#count.cast()));
    steps.finish.extend(quote!(count_from_one(#name.cast(), #count);));
    quote!(#name.cast())
}

fn text(function: &Function, param: &Param, steps: &mut Steps) -> TokenStream {
    let (name, length, own) =
        (ident(&param.name), length(param), format_ident!("own_{}", param.name));
    // Leading blanks count only in the names of objects and in error strings, which come without info.
    let strips = function.params.iter().any(|other| other.kind.rust == "Info");
    let at_root = match function.param("root") {
        Some(_) => quote!(is_root::<O>(*root.cast(), *comm.cast())),
        None => quote!(true),
    };
    let count = function.param("count").map(|_| quote!(*count.cast()));
    let made = match (param.kind.name.as_str(), count) {
        ("argument_lists", count) => {
            quote!(texts::Lists::of_arguments::<O>(#name, #length, #count, #at_root))
        }
        ("arguments", Some(count)) => {
            quote!(texts::List::of_commands(#name, #length, #count, #at_root))
        }
        ("arguments", None) => quote!(texts::List::of_arguments::<O>(#name, #length, #at_root)),
        _ if param.direction == Direction::In => quote!(texts::Given::new(#name, #length, #strips)),
        _ => quote!(texts::Room::new()),
    };
    steps.prepare.extend(quote!(let mut #own = #made;));
    if param.direction == Direction::Out {
        steps.finish.extend(quote!(#own.finish(#name, #length);));
        // In C, a length that goes in and out counts the terminator.
        let is_length = |other: &&Param| other.is("int") && other.direction == Direction::InOut;
        if let Some(size) = function.params.iter().find(is_length).map(|size| ident(&size.name)) {
            steps.prepare.extend(quote!(texts::count_terminator(#size.cast(), 1);));
            steps.finish.extend(quote!(texts::count_terminator(#size.cast(), -1);));
        }
    }
    quote!(#own.inner())
}

/// Resolves each descriptor, and calls the plain entry.
fn with_descriptors(function: &Function) -> TokenStream {
    let (own, plain) = (name(function, Form::Modern), name(function, Form::Plain));
    let ((names, types), slot) = (declared(function), rust::slot(&function.name));
    let buffers: Vec<_> =
        function.params.iter().enumerate().filter(|(_, param)| is_choice(param)).collect();
    let identifiers: Vec<_> = buffers.iter().map(|(_, param)| ident(&param.name)).collect();
    let object = match function
        .error_object()
        .map(|param| (ident(&param.name), rust::canonical(&param.kind)))
    {
        Some((name, kind)) => quote!((*#name.cast::<Encoded<O, #kind>>()).decode().0),
        None => quote!(0),
    };
    let steps = buffers.iter().map(|&(position, param)| {
        let name = ident(&param.name);
        let attempt = |step| quote!(match #step {
            Ok(value) => value,
            Err(error) => return set_ierror(ierror, refuse::<O>(error, #slot, #object).0),
        });
        match &function.params[position + 1..] {
            _ if !function.traits.lasting => quote!(let #name = copies.add::<O>(#name.cast());),
            [count, datatype, ..] if count.of.as_ref() == Some(&datatype.name) => {
                let (width, count, datatype) = (rust::canonical(&count.kind), ident(&count.name), ident(&datatype.name));
                let made = attempt(quote!(sections::Typed::<O, #width>::new(#name.cast(), #count.cast(), #datatype.cast())));
                quote!(let mut typed = #made; let [#name, #count, #datatype] = typed.arguments();)
            }
            _ => {
                let address = attempt(quote!(sections::in_one_piece::<O>(#name.cast())));
                quote!(let #name = #address;)
            }
        }
    });
    let request = function.new_request().map_or(quote!(None), |param| {
        let (request, persistent) = (ident(&param.name), function.traits.persistent);
        quote!((code == 0).then_some((#request.cast(), #persistent)))
    });
    let apart = rust::apart(function);
    quote! {
        #apart
        pub unsafe extern "C" fn #own<O: FortranCodec>(#(#names: #types),*) {
            #apart
            #[cold]
            #[inline(never)]
            unsafe extern "C" fn scattered<O: FortranCodec>(#(#names: #types),*) {
                let (mut copies, mut code, given_ierror) = (sections::Copies::default(), 0, ierror);
                #(#steps)*
                let ierror = &raw mut code;
                #plain::<O>(#(#names),*);
                copies.finish::<O>(#request);
                set_ierror(given_ierror, code);
            }
            match (#(sections::start::<O>(#identifiers.cast()),)*) {
                (#(Some(#identifiers),)*) => #plain::<O>(#(#names),*),
                _ => scattered::<O>(#(#names),*),
            }
        }
    }
}
