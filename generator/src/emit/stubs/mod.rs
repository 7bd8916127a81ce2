//! The stubs that carry a call from an outer codec `O` to an inner codec `I`. One generic stub per
//! function serves every pair of ABIs; the hub's `marshal` module does the work for each kind.
//!
//! Where `I` is the backend reached directly from a front, all that is unusual goes through the hub instead,
//! before anything has been changed. Where its errors can only end the job, nothing looks at its result.

mod arguments;
mod terms;

pub use terms::{Lengths, evaluate, signature};

use super::rust::{self, ident};
use crate::Spec;
use crate::function::{Direction, Function, Param};
use crate::kind::Class;
use arguments::{ARGUMENT_REGISTERS, Body, is_only_a_jump, unchanged};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn stubs(spec: &Spec) -> TokenStream {
    spec.functions.iter().map(stub).collect()
}

fn stub(function: &Function) -> TokenStream {
    let (name, slot) = (rust::snake(&function.name), rust::slot(&function.name));
    let names = rust::names(function);
    let (outer, outer_return) = signature(function, quote!(O));
    let (inner, inner_return) = signature(function, quote!(I));

    let mut body = Body {
        function,
        guards: quote!(),
        prepare: quote!(),
        finish: quote!(),
        lengths: Lengths::default(),
    };
    let arguments = Vec::from_iter(function.params.iter().map(|param| match param.kind.class {
        Class::Status => body.status(param),
        Class::String => body.string(param),
        _ if !param.kind.is_translated() => unchanged(param),
        _ if param.is_array() => body.array(param),
        _ if param.is_by_value() => body.input(param),
        _ => body.output(param),
    }));
    let object = match function.error_object().map(|param| (param, ident(&param.name))) {
        Some((param, name)) if param.is_by_value() => quote!(#name),
        Some((_, name)) => quote!(peek(#name)),
        None => quote!(()),
    };
    let Body { guards, prepare, finish, .. } = body;
    let conclusion = match &function.returns {
        // With the rest written twice, the result is tested only once.
        _ if function.returns_code() && function.is_direct() => quote! {
            if may_have_failed::<I>(code) {
                cold_path();
                let code = recovered::<I>(code);
                #finish
                return object.conclude::<O>(code, FUNCTION);
            }
            let (returned, code) = (Encoded::new(code.0), Encoded::<I, Code>::new(0));
            #finish
            returned
        },
        _ if function.returns_code() => quote! {
            let code = recovered::<I>(code);
            #finish
            object.conclude::<O>(code, FUNCTION)
        },
        Some(kind) if kind.is_translated() => quote!(#finish code.convert()),
        _ => quote!(#finish code),
    };
    let positions = (0..arguments.len()).map(proc_macro2::Literal::usize_unsuffixed);
    let entry = match function.given_requests() {
        Some(_) => {
            quote!(if I::IS_EMULATED { Entry(adapters::emulated::#name as _) } else { I::entry(FUNCTION) })
        }
        None if is_only_a_jump(function) => {
            quote!(if only_jumps::<O, I>() { jump } else { I::entry(FUNCTION) })
        }
        None => quote!(I::entry(FUNCTION)),
    };
    let has = |kind| function.params.iter().any(|it| it.is(kind) && !it.is_array());
    // Where a call is more than a jump, one more instruction for the program's own handles hardly counts.
    let has_several =
        has("datatype") && (has("op") || has("comm") && (has("status") || names.len() > 7));
    let table = has_several.then(|| {
        quote!(if O::Abi::IS_STANDARD && I::IS_BACKEND {
            expect_several();
        })
    });
    let jump = is_only_a_jump(function).then(|| quote!(let mut jump = I::entry(FUNCTION);));
    let mut call = quote! {
        #prepare
        assert_unlocked();
        let arguments: (#(#inner,)*) = (#(#arguments,)*);
        let callee: unsafe extern "C" fn(#(#inner),*) -> #inner_return = transmute(#entry);
        let code = callee(#(arguments.#positions),*);
        #conclusion
    };
    // A call that wants no status needs far less, so the two are written apart. In a function of its own it also
    // needs a smaller frame, but the jump to that is cheap only while all arguments are in registers.
    let is_status =
        |it: &&Param| it.is("status") && it.direction == Direction::Out && !it.is_array();
    let mut status =
        function.params.iter().find(is_status).filter(|_| function.is_direct()).map(unchanged);
    if let Some(status) = status.take_if(|_| names.len() > ARGUMENT_REGISTERS) {
        call = quote!(if I::IS_DIRECT && is_ignored::<O>(#status) { #call } else { #call });
    }
    let apart = rust::apart(function);
    let define = |name: &Ident, start: TokenStream| {
        quote! {
            #apart
            #[inline(never)]
            pub unsafe extern "C" fn #name<O: Codec, I: Codec>(#(#names: #outer),*) -> #outer_return {
                const FUNCTION: Function = #slot;
                #start
                #jump
                let mut object = Object::<I, _>::new();
                object.park(#object);
                #table
                #guards
                #call
            }
        }
    };
    let start = status.map(|status| {
        let other = ident("with_status");
        let with_status = define(&other, quote!(std::hint::assert_unchecked(!is_ignored::<O>(#status));));
        quote!(#with_status if I::IS_DIRECT && !is_ignored::<O>(#status) { return #other::<O, I>(#(#names),*); })
    });
    define(&name, start.unwrap_or_default())
}
