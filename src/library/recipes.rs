//! Morph recipes: the built-in ones, and a file for each of the user's.

use super::Library;
use super::change::{Change, Edit};
use super::files::{stem_of, stored_in};
use super::names::{self, numbered, stem_for};
use crate::discover::Recipe;
use crate::error::{LibraryError, Result};
use crate::stored::read_text;
use std::path::{Path, PathBuf};

const FOLDER: &str = "recipes";
const NOUN: &str = "recipe";

#[derive(Clone, Debug, PartialEq)]
pub struct SavedRecipe {
    pub recipe: Recipe,
    /// This is `None` for a built-in one.
    pub path: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub struct RecipeListing {
    /// The built-in ones come first.
    pub recipes: Vec<SavedRecipe>,
    /// A line about each file that could not be read.
    pub damaged: Vec<String>,
}

/// `None` if there is no such file. A recipe with no name has its file's.
pub fn read_recipe(path: &Path) -> Result<Option<Recipe>> {
    let Some(text) = read_text(path)? else { return Ok(None) };
    let mut recipe = Recipe::parse(&text).map_err(|cause| cause.at(path))?;
    if recipe.name.trim().is_empty() {
        recipe.name = stem_of(path);
    }
    Ok(Some(recipe))
}

impl RecipeListing {
    /// The recipe of this name, in any letter case.
    pub fn named(&self, name: &str) -> Option<&Recipe> {
        let wanted = name.trim().to_lowercase();
        let mut recipes = self.recipes.iter().map(|saved| &saved.recipe);
        recipes.find(|recipe| recipe.name.to_lowercase() == wanted)
    }
}

impl Library {
    pub fn recipes(&self) -> RecipeListing {
        let built_in = Recipe::built_in().map(|recipe| SavedRecipe { recipe, path: None });
        let mut listing = RecipeListing { recipes: built_in.into(), damaged: Vec::new() };
        let paths = stored_in(&self.path(FOLDER));
        listing.damaged.extend(paths.as_ref().err().map(ToString::to_string));
        for path in paths.unwrap_or_default() {
            match read_recipe(&path) {
                Ok(read) => {
                    let saved = read.map(|recipe| SavedRecipe { recipe, path: Some(path) });
                    listing.recipes.extend(saved);
                }
                Err(error) => listing.damaged.push(error.to_string()),
            }
        }
        listing
    }

    /// The name without the spaces around it, unless it is taken or unfit for a new recipe.
    pub fn new_recipe_name<'a>(&self, name: &'a str) -> Result<&'a str> {
        let name = names::checked(NOUN, name)?;
        match self.recipes().named(name) {
            Some(_) => Err(LibraryError::NameTaken { noun: NOUN, name: name.into() }.into()),
            None => Ok(name),
        }
    }

    /// Adds a recipe. It never replaces another.
    pub fn add_recipe(&self, recipe: &Recipe) -> Result<Change> {
        let name = self.new_recipe_name(&recipe.name)?;
        let path_of = |stem| self.path(FOLDER).join(format!("{stem}.toml"));
        let is_free = |path: &PathBuf| path.symlink_metadata().is_err();
        let path = numbered(&stem_for(name), '-').map(path_of).find(is_free).unwrap_or_default();
        Change::apply(name.into(), vec![Edit::creating(path, recipe.to_toml())])
    }

    pub fn delete_recipe(&self, name: &str, path: &Path) -> Result<Change> {
        Change::apply(name.into(), vec![Edit::of(path.into(), None)?])
    }
}
