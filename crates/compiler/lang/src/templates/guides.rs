//! Deducing the arguments of a class template from those of its constructor.

use super::deduction::Deduction;
use crate::common::*;
use crate::declarations::declarator::Declarator;
use crate::expressions::initialization::Initializer;

impl Compiler {
    pub fn is_deduction_guide(&self) -> bool {
        let name = self.at + usize::from(self.word() == "explicit");
        self.is_identifier(name)
            && self.word_at(name + 1) == "("
            && self.word_at(self.after(name + 1)) == "->"
    }

    /// A guide is kept as a function template whose result is the class.
    pub fn deduction_guide(&mut self, pattern: Pattern) -> Result<()> {
        let declarator = self.guide_declarator()?;
        let name = &declarator.name;
        let [Entity::Template(class)] = self.lookup(name.symbol)[..] else {
            return Err(self.not_found(name));
        };
        let function = self.function_from(&declarator)?;
        let guide = self.add_function_template(function, pattern);
        self[class].deduction_guides.push(guide);
        self.expect(";")
    }

    pub(super) fn guide_declarator(&mut self) -> Result<Declarator> {
        self.eat("explicit");
        let mut declarator = self.unnamed_declarator(Type::AUTO, Attributes::default());
        declarator.name.symbol = self.identifier()?;
        declarator.ty = self.function_suffix(&mut declarator)?;
        Ok(declarator)
    }

    pub fn deduce_class(&mut self, template: TemplateId, initializer: &Initializer, at: Pos) -> Result<Type> {
        let list = match initializer {
            Initializer::Copy(value) | Initializer::List(value) => {
                Some(value.clone()).filter(|value| value.list().is_some())
            }
            _ => None,
        };
        let arguments: Vec<Expr> = match (initializer, list.as_ref().and_then(|list| list.list())) {
            (_, Some(items)) => items.iter().map(|item| item.value.clone()).collect(),
            (Initializer::Copy(value), _) => vec![value.clone()],
            (Initializer::Direct(values), _) => values.clone(),
            _ => Vec::new(),
        };
        if let [only] = &arguments[..]
            && self
                .class_of(only.ty)
                .and_then(|class| self[class].instance_of.as_ref())
                .is_some_and(|of| of.0 == template)
        {
            return Ok(only.ty.bare());
        }
        let constructors = self.constructor_patterns(template);
        let takes_list = |this: &Self, parameters: &Parameters| {
            parameters.list.first().is_some_and(|first| this.type_name(first.ty).contains("initializer_list"))
        };
        for parameters in &constructors {
            if let Some(ty) = list
                .clone()
                .filter(|_| takes_list(self, parameters))
                .and_then(|list| self.try_constructor(template, parameters, &[list]))
            {
                return Ok(ty);
            }
        }
        let guides = self[template].deduction_guides.iter().map(|&guide| Entity::Template(guide)).collect();
        if let Ok(guide) = self.best_overload(&Overloads::new(self[template].name, at, guides), &arguments) {
            return Ok(self[guide].signature.result);
        }
        let deduced =
            constructors.iter().find_map(|parameters| self.try_constructor(template, parameters, &arguments));
        let defaulted = || self.template_type(template, &[], at).ok().filter(|_| arguments.is_empty());
        deduced.or_else(defaulted).ok_or_else(|| {
            error!(
                at,
                "the template arguments of `{}` cannot be deduced here",
                self.text(self[template].name)
            )
        })
    }

    fn try_constructor(
        &mut self,
        template: TemplateId,
        parameters: &Parameters,
        arguments: &[Expr],
    ) -> Option<Type> {
        let pattern = self[template].declaration.clone();
        let types: Vec<Type> = parameters.list.iter().map(|parameter| parameter.ty).collect();
        let has_pack = types.last().is_some_and(|&last| matches!(self.shape(last), Shape::Expansion(_)));
        let required = parameters.list.iter().filter(|parameter| parameter.default.is_none()).count();
        let mut deduction = Deduction::new(&pattern.parameters);
        let fits = has_pack || (required..=types.len()).contains(&arguments.len());
        // `T &&` with the class's own `T` takes only rvalues, and is no forwarding reference.
        let is_refused = |(&ty, argument): (&Type, &Expr)| {
            matches!(self.shape(ty), Shape::RvalueReference(_)) && argument.is_lvalue()
        };
        let fits = fits && !types.iter().zip(arguments).any(is_refused);
        (fits && self.deduce_call(&types, arguments, &mut deduction)).then_some(())?;
        let (complete, _) = self.bind_arguments(&pattern, deduction.values, self.at).ok()?;
        self.template_type(template, &super::arguments::flatten(&complete), self.at).ok()
    }

    /// The parameters of the primary template's constructors, in terms of its own parameters.
    fn constructor_patterns(&mut self, template: TemplateId) -> Vec<Rc<Parameters>> {
        let Some(pattern) = self[template].definition.clone() else { return Vec::new() };
        let name = self[template].name;
        let scan = |this: &mut Self| {
            for (index, parameter) in pattern.parameters.iter().enumerate() {
                this.bind_placeholder(parameter, index);
            }
            let mut constructors = Vec::new();
            let mut at = this.find_stop(this.at, &["{"]) + 1;
            while this.word_at(at) != "}" && this.tokens[at].lexeme != Lexeme::End {
                this.at = at;
                if this.word() == "using" && this.word_ahead(2) == "=" {
                    this.advance();
                    let (alias, ty) =
                        this.alias_definition().unwrap_or((this.tokens[at + 1].symbol, Type::DEPENDENT));
                    this.bind(this.scope, alias, Entity::Type(ty), at);
                } else if this.token().symbol == name
                    && this.word_ahead(1) == "("
                    && this.word_at(at - 1) != "~"
                {
                    constructors.extend(this.guide_declarator().ok().map(|declarator| declarator.parameters));
                }
                at = this.after(at);
            }
            constructors
        };
        self.detached(pattern.source, |this| Ok(this.with_parameters_in_scope(scan))).unwrap_or_default()
    }
}
