//! Class heads and base lists, and completing a class when it is first needed.

use super::names::Name;
use crate::common::*;

const MAX_BASES: usize = 1000;

impl Compiler {
    pub fn new_class(&mut self, name: Symbol, parent: ScopeId, at: Pos) -> ClassId {
        let id = ClassId(self.classes.len() as u32);
        let ty = self.make_type(Shape::Class(id));
        let scope = self.add_scope(Some(parent), ScopeKind::Class(id));
        self.add_class(Class {
            name,
            at,
            ty,
            scope,
            is_union: false,
            progress: Progress::NotStarted,
            pending: None,
            instance_of: None,
            made_from: MadeFrom::Itself,
            outside_members_read: 0,
            bases: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            layout: Layout { size: 1, align: 1, is_empty: true },
            tables: Vec::new(),
            destructor: None,
            is_plain: true,
            is_aggregate: true,
            has_friends: false,
            closure: None,
        })
    }

    pub(super) fn class_specifier(&mut self, attributes: Attributes) -> Result<Type> {
        let keyword = self.advance();
        self.attributes(&mut Attributes::default())?;
        let is_simple = !matches!(self.word_ahead(1), "::" | "<") && self.word() != "::";
        let name = match self.starts_name() {
            true if is_simple => Name::new(self.identifier()?, self.at - 1),
            true => self.name()?,
            false => Name::new(self.special.none, keyword),
        };
        self.at += usize::from(self.is_named(self.at, "final") && matches!(self.word_ahead(1), "{" | ":"));
        let is_definition = matches!(self.word(), "{" | ":");
        if !is_simple && !is_definition {
            return name
                .as_type()
                .or(name.is_dependent.then_some(Type::DEPENDENT))
                .ok_or_else(|| self.not_found(&name));
        }
        if name.symbol == self.special.none && !is_definition {
            return Err(self.expected("a name or `{`"));
        }
        let declares_here = is_definition || (self.word() == ";" && !attributes.is_friend);
        let ty = match name.as_type() {
            Some(ty) => ty,
            None if !is_simple && name.symbol != self.special.none => return Err(self.not_found(&name)),
            None => self.find_or_declare_class(&name, declares_here, is_definition),
        };
        if is_definition {
            self.class_definition(ty, &name, keyword)?;
        }
        Ok(ty)
    }

    fn find_or_declare_class(&mut self, name: &Name, declares_here: bool, is_definition: bool) -> Type {
        let found = if declares_here {
            self.declared_in(self.home(), name.symbol)
        } else {
            self.lookup_type(name.symbol)
        };
        for entity in found.into_iter().rev() {
            match entity {
                // A user's own definition takes over a name from the built-in headers.
                Entity::Tag(ty) if is_definition && self.is_built_in_class(ty) && !self.token().built_in => {}
                Entity::Tag(ty) => return ty,
                Entity::Type(ty) if !declares_here => return ty,
                _ => {}
            }
        }
        let is_outside = |scope: &ScopeId| self.is_local(*scope) || self.is_namespace(*scope);
        let home = if declares_here {
            self.home()
        } else {
            self.scope_chain(self.scope).find(is_outside).unwrap_or(self.global)
        };
        let class = self.new_class(name.symbol, home, name.at);
        self.bind(home, name.symbol, Entity::Tag(self[class].ty), name.at);
        self[class].ty
    }

    fn is_built_in_class(&self, ty: Type) -> bool {
        self.class_of(ty).is_some_and(|class| self.tokens[self[class].at].built_in)
    }

    fn class_definition(&mut self, ty: Type, name: &Name, keyword: Pos) -> Result<()> {
        let Some(class) = self.class_of(ty) else {
            bail!(name.at, "`{}` is not a class", self.text(name.symbol))
        };
        if self[class].progress != Progress::NotStarted || self[class].pending.is_some() {
            return Err(self.redefinition(name.symbol, name.at, self[class].at));
        }
        let scope = name.qualifier.map_or(self.scope, |qualifier| self.reenter(qualifier));
        let scope = match &self[class].instance_of {
            Some((template, _)) => self[*template].home,
            None => scope,
        };
        let source = Source { at: keyword, scope };
        let end = self.after(self.find_stop(self.at, &["{"]));
        let stands_alone =
            self.word_at(end) == ";" && name.symbol != self.special.none && !self.is_local(self.home());
        if stands_alone && self.is_read_on_demand() {
            self[class].pending = Some(source);
        } else {
            self.elsewhere(source, |this| this.define_class(class))?;
        }
        self.at = end;
        self.attributes(&mut Attributes::default())
    }

    /// Reads the definition of a class if that has been put off. Tells whether it is complete.
    pub fn try_complete(&mut self, class: ClassId) -> bool {
        if self[class].progress == Progress::NotStarted {
            if self[class].pending.is_none() && self[class].instance_of.is_none() {
                self.read_outside_members(self[class].scope);
            }
            let source = self[class].pending.take().or_else(|| self.select_class_pattern(class));
            if let Some(Err(error)) =
                source.map(|source| self.detached(source, |this| this.define_class(class)))
            {
                self.report(error);
            }
        }
        self[class].progress == Progress::Done
    }

    /// Parses a definition from its keyword on.
    fn define_class(&mut self, class: ClassId) -> Result<()> {
        let scope = self[class].scope;
        self[scope].parent = Some(self.scope);
        self[scope].has_packs = self[self.scope].has_packs;
        self[class].progress = Progress::Started;
        self.open_classes += 1;
        let result = self.in_scope(scope, |this| this.class_body(class));
        self.open_classes -= 1;
        self[class].progress = if result.is_ok() { Progress::Done } else { Progress::Failed };
        if self.open_classes == 0 {
            for function in std::mem::take(&mut self.postponed) {
                self.compile_function(function);
            }
        }
        result
    }

    fn class_body(&mut self, class: ClassId) -> Result<()> {
        let keyword = self.word();
        self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        self.at = self.find_stop(self.at, &["{", ":"]);
        self[class].is_union = keyword == "union";
        let scope = self[class].scope;
        if self.eat(":") {
            let bases = self.comma_list("{", Self::base)?;
            self[class].bases = bases;
            self.check_bases(class)?;
        }
        self.bind(scope, self[class].name, Entity::Tag(self[class].ty), self[class].at);
        self[scope].access = if keyword == "class" { Access::Private } else { Access::Public };
        self.expect("{")?;
        while self.word() != "}" && !self.at_end() {
            let start = self.here();
            if let Err(error) = self.nested(|this| this.member_declaration(class)) {
                self.recover(error, start);
            }
        }
        self.expect("}")?;
        if self.word() == "__attribute__" {
            self.attributes(&mut attributes)?;
        }
        self[scope].access = Access::Public;
        self.finish_class(class, attributes);
        Ok(())
    }

    pub fn finish_class(&mut self, class: ClassId, attributes: Attributes) {
        let inherits_table = self[class].bases.iter().any(|base| !self[base.class].tables.is_empty());
        let is_polymorphic =
            inherits_table || self[class].methods.iter().any(|&method| self[method].attributes.is_virtual);
        self.lay_out(class, attributes, is_polymorphic);
        self.declare_special_members(class, is_polymorphic);
        self.build_virtual_tables(class, is_polymorphic);
        self[class].progress = Progress::Done;
    }

    fn base(&mut self) -> Result<Base> {
        let mut is_virtual = false;
        while matches!(self.word(), "virtual" | "public" | "protected" | "private") {
            is_virtual |= self.word() == "virtual";
            self.advance();
        }
        let name = self.name()?;
        let ty = name.as_type().ok_or_else(|| self.not_found(&name))?;
        let Some(class) = self.class_of(ty) else {
            bail!(name.at, "`{}` is not a class to derive from", self.type_name(ty))
        };
        self.complete_layout(ty, name.at)?;
        Ok(Base { class, offset: 0, is_virtual })
    }

    /// A virtual base is laid out like any other, which is right as long as it is not shared.
    fn check_bases(&self, class: ClassId) -> Result<()> {
        let all = self.all_bases(class);
        if all.len() > MAX_BASES {
            return Err(Error::limit(self[class].at, format!("this class has more than {MAX_BASES} bases")));
        }
        let is_shared = |base: &Base| {
            all.iter().filter(|other| other.is_virtual && other.class == base.class).count() > 1
        };
        if all.iter().any(|base| base.is_virtual && is_shared(base)) {
            return Err(Error::unsupported(self[class].at, "a virtual base class that is inherited twice"));
        }
        Ok(())
    }
}
