from curation.models import Event, Recipe, State
from curation.recipes.file import RecipeEntry, write_recipes
from tests.curation.recipes.test_file import CHANGES, FILE
from tests.support.builders import make_row


def test_saved_recipes_load_again(command, tmp_path):
    path = tmp_path / "recipes.toml"
    path.write_text(FILE)
    assert "1 new" in command("recipes", "load", path).stderr
    path.write_text(command("recipes", "save").stdout)
    assert "1 unchanged" in command("recipes", "load", path).stderr
    assert Recipe.objects.get().changes == CHANGES

    path.write_text(FILE.replace("six", "idna"))
    assert "1 replaced" in command("recipes", "load", path).stderr
    assert Recipe.objects.get().changes["add"] == {"requirements": ["idna"]}
    assert ["six" in event.text for event in Event.objects.all()] == [True, False]


def test_one_bad_recipe_stops_the_whole_file(command, tmp_path):
    path = tmp_path / "recipes.toml"
    assert "No such file" in command("recipes", "load", path).error
    path.write_text(FILE + '[[recipe]]\nrepo = "acme/other"\n')
    assert "Recipe 2, for 'acme/other': language" in command("recipes", "load", path).error
    assert not Recipe.objects.exists()


def test_loading_tells_of_the_rows_that_now_want_a_retry(command, tmp_path):
    row, path = make_row(State.BLOCKED), tmp_path / "recipes.toml"
    path.write_text(write_recipes([RecipeEntry(row.repo, row.language, changes={"extras": ["a"]})]))

    assert "1 blocked row; see `patchbench retry --blocked`" in command("recipes", "load", path).stderr
