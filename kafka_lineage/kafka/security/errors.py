from kafka_lineage.errors import LineageError


class SetupError(LineageError):
    """Something that the operator must fix. Its text is one line that holds no secret."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        self.problem = " ".join(problem.split()).rstrip(".")
        self.remedy = remedy
        super().__init__(f"{self.problem}. {remedy}".rstrip())
