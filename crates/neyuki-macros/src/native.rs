use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, FnArg, Ident, ItemFn, LitStr, Meta, Pat, Path, Result};

#[derive(Default)]
pub struct Options {
    name: Option<LitStr>,
    returns: Option<LitStr>,
    intrinsic: Option<Ident>,
    raises: Vec<Path>,
}

impl Options {
    pub fn parse(&mut self, option: ParseNestedMeta) -> Result<()> {
        match option.path.require_ident()?.to_string().as_str() {
            "name" => self.name = Some(option.value()?.parse()?),
            "returns" => self.returns = Some(option.value()?.parse()?),
            "intrinsic" => self.intrinsic = Some(option.value()?.parse()?),
            "raises" => option.parse_nested_meta(|entry| {
                self.raises.push(entry.path);
                Ok(())
            })?,
            _ => return Err(option.error("expected `name`, `returns`, `raises` or `intrinsic`")),
        }
        Ok(())
    }
}

/// Keeps the function as it is, and adds its declaration as a static with the upper-case name.
pub fn expand(options: Options, function: ItemFn) -> Result<TokenStream> {
    let ident = &function.sig.ident;
    let declaration = format_ident!("{}", ident.unraw().to_string().to_uppercase());
    let name = options.name.map_or_else(|| ident.unraw().to_string(), |name| name.value());
    let returns = options.returns.map(|returns| returns.value()).unwrap_or_default();
    let intrinsic = options.intrinsic.unwrap_or_else(|| format_ident!("None"));
    let (visibility, doc) = (&function.vis, documentation(&function.attrs));

    let mut names = Vec::new();
    let mut types = Vec::new();
    for input in &function.sig.inputs {
        let FnArg::Typed(input) = input else { return Err(Error::new_spanned(input, "no `self`")) };
        let Pat::Ident(pattern) = &*input.pat else {
            return Err(Error::new_spanned(input, "a parameter needs a plain name"));
        };
        names.push(camel_case(&pattern.ident.unraw().to_string()));
        types.push(&input.ty);
    }
    let raises = &options.raises;
    let raised_names =
        raises.iter().map(|path| path.to_token_stream().to_string().replace(' ', ""));
    let module = quote!(::neyuki_vm::native);

    Ok(quote! {
        #function

        #[doc = #doc]
        #visibility static #declaration: #module::NativeInfo = {
            #(
                // A name that the catalogue lacks does not compile.
                #[allow(unused_imports)]
                use ::neyuki_messages::#raises as _;
            )*
            fn call<'gc>(
                cx: ::neyuki_vm::Cx<'gc>,
                args: #module::Args<'gc>,
            ) -> #module::Result<'gc, #module::Step<'gc>> {
                let mut position = 0;
                let result = #ident(#(
                    <#types as #module::Parameter<'gc>>::read(cx, args, &mut position, #names)?
                ),*);
                #module::Results::finish(result, cx)
            }
            #[allow(clippy::extra_unused_lifetimes)]
            fn parameters<'gc>() -> ::std::vec::Vec<#module::ParameterInfo> {
                let all = [#(<#types as #module::Parameter<'gc>>::describe(#names)),*];
                #module::ParameterInfo::visible(&all)
            }
            #module::NativeInfo {
                name: #name,
                doc: #doc,
                returns: #returns,
                raises: &[#(#raised_names),*],
                parameters,
                intrinsic: #module::Intrinsic::#intrinsic,
                call,
            }
        };
    })
}

pub fn documentation(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => literal(&pair.value),
        _ => None,
    });
    let lines: Vec<_> =
        lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect();
    lines.join("\n")
}

fn literal(expression: &Expr) -> Option<String> {
    syn::parse2::<LitStr>(expression.to_token_stream()).ok().map(|text| text.value())
}

/// Scripts know the parameter `big_endian` as `bigEndian`.
pub fn camel_case(name: &str) -> String {
    let mut words = name.trim_matches('_').split('_');
    let mut result = words.next().unwrap_or_default().to_owned();
    for word in words {
        let (first, rest) = word.split_at(word.len().min(1));
        result.extend([first.to_uppercase().as_str(), rest]);
    }
    result
}
