use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DeriveInput, Error, Field, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl,
    LitStr, Pat, Result, ReturnType, Type,
};

use crate::native::{camel_case, documentation};

/// What `#[neyuki(...)]` says about a field or a function.
struct Options {
    name: String,
    flags: Vec<&'static str>,
}

impl Options {
    fn parse(
        ident: Option<&Ident>,
        attributes: &[Attribute],
        known: &[&'static str],
    ) -> Result<Self> {
        let name = ident.map(|ident| ident.unraw().to_string()).unwrap_or_default();
        let mut options = Self { name, flags: Vec::new() };
        for attribute in attributes.iter().filter(|attribute| is_ours(attribute)) {
            attribute.parse_nested_meta(|option| {
                if let Some(flag) = known.iter().find(|flag| option.path.is_ident(flag)) {
                    options.flags.push(flag);
                } else if option.path.is_ident("name") {
                    options.name = option.value()?.parse::<LitStr>()?.value();
                } else {
                    return Err(
                        option.error(format!("expected `name` or `{}`", known.join("`, `")))
                    );
                }
                Ok(())
            })?;
        }
        Ok(options)
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }
}

fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().is_ident("neyuki")
}

fn host() -> TokenStream {
    quote!(::neyuki_vm::host)
}

/// Implements `UserData` with the marked fields, and the methods of a `#[userdata_impl]`, if any.
pub fn derive(item: DeriveInput) -> Result<TokenStream> {
    let (mut accessors, mut traced) = (TokenStream::new(), Vec::new());
    if let Data::Struct(data) = &item.data {
        for (field, member) in data.fields.iter().zip(data.fields.members()) {
            let options =
                Options::parse(field.ident.as_ref(), &field.attrs, &["get", "set", "trace"])?;
            accessors.extend(field_accessors(field, &member, &options)?);
            traced.extend(options.has("trace").then_some(member));
        }
    }
    let (host, name) = (host(), &item.ident);
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #host::UserData for #name #arguments #bounds {
            fn register(registry: &mut #host::UserDataRegistry<Self>) {
                #[allow(unused_imports)]
                use #host::{NoMethods as _, UserDataFields as _};
                #accessors
                Self::register_neyuki_methods(registry);
            }

            fn visit_traced(&self, _visitor: &mut #host::Visitor) {
                #(#host::Traceable::visit(&self.#traced, _visitor);)*
            }
        }
    })
}

fn field_accessors(field: &Field, member: &syn::Member, options: &Options) -> Result<TokenStream> {
    let (name, doc, field_type) = (&options.name, documentation(&field.attrs), &field.ty);
    if name.is_empty() && (options.has("get") || options.has("set")) {
        return Err(Error::new_spanned(field, "this field needs a `name`"));
    }
    let getter = options.has("get").then(|| {
        quote! {
            registry.add_field_method_get(#name, |_, this| {
                ::std::result::Result::Ok(::std::clone::Clone::clone(&this.#member))
            });
            registry.document(#doc, &[]);
        }
    });
    let setter = options.has("set").then(|| {
        quote! {
            registry.add_field_method_set(#name, |_, this, value: #field_type| {
                this.#member = value;
                ::std::result::Result::Ok(())
            });
            registry.document(#doc, &[]);
        }
    });
    Ok(quote!(#getter #setter))
}

/// Keeps the block, and adds the function that registers its members.
pub fn expand_impl(mut block: ItemImpl) -> Result<TokenStream> {
    if let Some((_, path, _)) = &block.trait_ {
        return Err(Error::new_spanned(path, "expected an inherent impl"));
    }
    let mut registrations = TokenStream::new();
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let options = Options::parse(Some(&function.sig.ident), &function.attrs, &["skip"])?;
        function.attrs.retain(|attribute| !is_ours(attribute));
        if !options.has("skip") {
            registrations.extend(registration(function, &options.name)?);
        }
    }
    let host = host();
    block.items.push(syn::parse_quote! {
        #[doc(hidden)]
        pub fn register_neyuki_methods(registry: &mut #host::UserDataRegistry<Self>) {
            use #host::UserDataMethods as _;
            #registrations
        }
    });
    Ok(quote!(#block))
}

/// A function's parameters: those that a script passes, and all that Rust does.
#[derive(Default)]
struct Parameters {
    names: Vec<String>,
    variables: Vec<Ident>,
    types: Vec<TokenStream>,
    passed: Vec<TokenStream>,
}

impl Parameters {
    fn of(function: &ImplItemFn) -> Self {
        let mut parameters = Self::default();
        for input in &function.sig.inputs {
            match input {
                FnArg::Receiver(_) => {}
                FnArg::Typed(input) => parameters.add(&input.pat, &input.ty),
            }
        }
        parameters
    }

    fn add(&mut self, pattern: &Pat, declared: &Type) {
        let (host, variable) = (host(), format_ident!("argument{}", self.variables.len()));
        let (converted, passed) = match declared {
            Type::Reference(to) if is_named(&to.elem, "Vm") => {
                return self.passed.push(quote!(&_vm));
            }
            Type::Reference(to) if is_named(&to.elem, "str") => {
                (quote!(::std::string::String), quote!(&#variable))
            }
            Type::Reference(syn::TypeReference { mutability: None, elem, .. }) => {
                (quote!(#host::UserDataRef<#elem>), quote!(&#variable))
            }
            Type::Reference(syn::TypeReference { elem, .. }) => {
                (quote!(#host::UserDataRefMut<#elem>), quote!(&mut *{ #variable }))
            }
            owned => (quote!(#owned), quote!(#variable)),
        };
        self.names.push(match pattern {
            Pat::Ident(pattern) => camel_case(&pattern.ident.unraw().to_string()),
            _ => variable.to_string(),
        });
        self.variables.push(variable);
        self.types.push(converted);
        self.passed.push(passed);
    }
}

fn registration(function: &ImplItemFn, name: &str) -> Result<TokenStream> {
    let Parameters { names, variables, types, passed } = Parameters::of(function);
    let (signature, doc) = (&function.sig, documentation(&function.attrs));
    let (ident, arguments) = (&signature.ident, quote!((#(#variables,)*): (#(#types,)*)));
    let (adder, this, lend) = match signature.receiver() {
        None => ("function", None, None),
        Some(this) if this.reference.is_none() => {
            return Err(Error::new_spanned(this, "take `&self` or `&mut self`, or mark it `skip`"));
        }
        Some(this) if this.mutability.is_some() => {
            ("method_mut", Some(quote!(this,)), Some(quote!(&mut *{ this },)))
        }
        Some(_) => ("method", Some(quote!(this,)), Some(quote!(&*this,))),
    };
    let wait = signature.asyncness.map(|_| quote!(.await));
    let call = quote!(Self::#ident(#lend #(#passed),*) #wait);
    let result = match &signature.output {
        ReturnType::Type(_, result) if is_named(result, "Result") => {
            quote!(#call.map_err(::neyuki_vm::Error::external))
        }
        _ => quote!(::std::result::Result::Ok(#call)),
    };
    let (adder, body) = match signature.asyncness {
        Some(_) => (format_ident!("add_async_{adder}"), quote!(async move { #result })),
        None => (format_ident!("add_{adder}"), result),
    };
    Ok(quote! {
        registry.#adder(#name, |_vm, #this #arguments| #body);
        registry.document(#doc, &[#(#names),*]);
    })
}

fn is_named(candidate: &Type, name: &str) -> bool {
    matches!(candidate, Type::Path(path) if path.path.segments.last().is_some_and(|it| it.ident == name))
}
