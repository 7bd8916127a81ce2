//! What the libraries know of array sections.

use super::rules::{is_choice, params};
use crate::Spec;
use crate::emit::rust::ident;
use crate::function::{Direction, Expression, Function, Param};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn plan_name(function: &Function) -> Ident {
    ident(&function.name.to_uppercase())
}

/// What is to be done with each buffer that is not contiguous.
pub fn plan(spec: &Spec, function: &Function) -> TokenStream {
    let place = |name: &str| params(function).position(|param| param.name == name);
    let has = |kind| function.params.iter().any(|param| param.is(kind));
    let buffers = Vec::from_iter(params(function).enumerate().filter(|it| is_choice(it.1)));
    let uses = buffers.iter().map(|&(position, buffer)| {
        let (is_output, is_lasting) = (buffer.direction != Direction::In, function.traits.lasting);
        // In a collective a count is for each peer, unless there is one buffer or the root is the only peer.
        let is_whole_count = |count: &Param| {
            let is_at_leaf =
                matches!(&count.when, Some(Expression::Call(name, _)) if name == "at_leaf");
            buffers.len() == 1 || is_at_leaf || !buffer.is("collective_buffer")
        };
        let is_reduced = has("op") && !has("win");
        let how = match &function.params[position + 1..] {
            [count, datatype, ..]
                if count.of.as_ref() == Some(&datatype.name)
                    && !count.is_array()
                    && is_whole_count(count)
                    && !is_reduced =>
            {
                let is_large = count.kind.rust == "Count";
                // Bytes would lose the types that a file's representation or an operation needs.
                let spanning = ident(match (has("file") || has("op"), is_lasting) {
                    (false, _) => "Bytes",
                    (true, false) => "Copy",
                    (true, true) => "Refuse",
                });
                quote!(How::Described { is_large: #is_large, spanning: Spanning::#spanning })
            }
            _ if is_lasting => quote!(How::Refused),
            _ => {
                let unit = place("datatype").filter(|_| is_reduced).into_iter();
                quote!(How::Copied { unit: &[#(#unit),*] })
            }
        };
        quote!(Buffer { position: #position, is_output: #is_output, how: #how })
    });
    let slot = spec.functions.iter().position(|it| it.name == function.name);
    let object = function.error_object().map(|param| {
        let (kind, place) = (ident(&param.kind.rust), place(&param.name));
        quote!((HandleKind::#kind, #place))
    });
    let request = function.new_request().map(|param| place(&param.name));
    let (name, is_persistent, ierror) =
        (plan_name(function), function.traits.persistent, params(function).count());
    let (object, request) = (object.into_iter(), request.into_iter());
    quote!(static #name: Plan = Plan {
        slot: #slot,
        buffers: &[#(#uses),*],
        object: &[#(#object),*],
        request: &[#(#request),*],
        is_persistent: #is_persistent,
        ierror: #ierror,
    };)
}

pub fn descriptors(spec: &Spec) -> TokenStream {
    let optional = |offset: Option<usize>| offset.map_or(quote!(None), |it| quote!(Some(#it)));
    let tries = spec.fortran.compilers.values().map(|compiler| {
        let crate::fortran::Descriptor { element_bytes, rank, dimensions, extent, stride, .. } =
            compiler.descriptor;
        let marks = compiler.descriptor.marks.iter().map(|mark| {
            let crate::fortran::Mark { at, mask, values } = mark;
            quote!(matches!(field::<u32>(descriptor, #at) & #mask, #(#values)|*))
        });
        let [lower_bound, stride_unit] =
            [compiler.descriptor.lower_bound, compiler.descriptor.stride_unit].map(optional);
        quote!(if #(#marks)&&* {
            return R::read(descriptor, &Format {
                element_bytes: #element_bytes, rank: #rank, dimensions: #dimensions, extent: #extent,
                lower_bound: #lower_bound, stride: #stride, stride_unit: #stride_unit,
            });
        })
    });
    quote! {
        #[inline(always)]
        #[allow(clippy::identity_op)]
        unsafe fn read_as<R: Reading>(descriptor: Address) -> Option<R> { #(#tries)* None }
    }
}
