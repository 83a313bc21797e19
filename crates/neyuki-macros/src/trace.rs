use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, Result, parse_quote};

pub fn derive(mut item: DeriveInput) -> Result<TokenStream> {
    let variants: Vec<(TokenStream, &Fields)> = match &item.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => {
            let path = |name| quote!(Self::#name);
            data.variants.iter().map(|variant| (path(&variant.ident), &variant.fields)).collect()
        }
        Data::Union(_) => return Err(Error::new_spanned(&item.ident, "cannot trace a union")),
    };
    let arms = |visit: TokenStream, argument: TokenStream| -> TokenStream {
        variants.iter().map(|(path, fields)| arm(path, fields, &visit, &argument)).collect()
    };
    let trace = arms(quote!(trace), quote!(tracer));
    let clear = arms(quote!(clear_dead), quote!(clearing));

    for parameter in item.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::neyuki_gc::Trace));
    }
    let name = &item.ident;
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_variables)]
        unsafe impl #parameters ::neyuki_gc::Trace for #name #arguments #bounds {
            fn trace(&self, tracer: &mut ::neyuki_gc::Tracer) {
                fn holds_no_pointer<T: 'static + ?Sized>(_: &T) {}
                match self { #trace }
            }

            fn clear_dead(&self, clearing: ::neyuki_gc::Clearing) {
                fn holds_no_pointer<T: 'static + ?Sized>(_: &T) {}
                match self { #clear }
            }
        }

        impl #parameters ::neyuki_gc::MustNotImplementDrop for #name #arguments #bounds {}
    })
}

fn arm(
    path: &TokenStream,
    fields: &Fields,
    visit: &TokenStream,
    argument: &TokenStream,
) -> TokenStream {
    let members = fields.members();
    let names: Vec<_> = (0..fields.len()).map(|index| format_ident!("field{index}")).collect();
    let visits = fields.iter().zip(&names).map(|(field, name)| {
        if field.attrs.iter().any(|attribute| attribute.path().is_ident("trace")) {
            quote!(holds_no_pointer(#name);)
        } else {
            quote!(::neyuki_gc::Trace::#visit(#name, #argument);)
        }
    });
    quote!(#path { #(#members: #names),* } => { #(#visits)* })
}
