"""Where the classes that format 1 pickled are today."""

_CLASSES = {
    ("bridge.engines.preparation", "Column"): ("bridge.engines.preparation", "ColumnTransform"),
    ("bridge.selection.competence", "Standing"): ("bridge.learners.selection.competence", "CompetenceScores"),
}
_MODULES = {
    "bridge.selection.ensemble": "bridge.learners.ensemble.estimators",
    **{
        f"bridge.selection.{name}": f"bridge.learners.selection.{name}"
        for name in ("competence", "members", "neighbours", "region", "selector")
    },
}


def current_name(module: str, name: str) -> tuple[str, str]:
    """The module and name of the class that a pickle names."""
    return _CLASSES.get((module, name), (_MODULES.get(module, module), name))
