import django.db.models.deletion
import django.db.models.expressions
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("benchwright", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prompt_hash", models.CharField(max_length=32)),
                ("model", models.CharField(max_length=200)),
                (
                    "settings",
                    models.CharField(
                        help_text="A hash of all else that affects output.", max_length=32
                    ),
                ),
                ("sample", models.PositiveIntegerField(default=0)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ok", "Complete"),
                            ("cut_off", "Cut off"),
                            ("empty", "Empty"),
                            ("failed", "Failed"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="benchwright.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Category",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "label",
                    models.CharField(blank=True, help_text="The name in English.", max_length=200),
                ),
                ("group", models.CharField(blank=True, max_length=200)),
                ("description", models.TextField(blank=True)),
                ("examples", models.JSONField(default=list)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subcategories",
                        to="curation.category",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="categories",
                        to="benchwright.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="DifficultyRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("panel", models.JSONField()),
                ("judge", models.CharField(max_length=200)),
                ("keep", models.FloatField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="benchwright.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="difficulty_runs",
                        to="benchwright.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="erasures",
                        to="benchwright.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IntakeRules",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("redact", models.BooleanField(default=True)),
                (
                    "patterns",
                    models.JSONField(
                        default=dict, help_text="Regular expressions, by placeholder."
                    ),
                ),
                (
                    "allowed",
                    models.JSONField(default=list, help_text="Values that are never replaced."),
                ),
                ("min_length", models.PositiveIntegerField(null=True)),
                ("max_length", models.PositiveIntegerField(null=True)),
                ("languages", models.JSONField(default=list, help_text="Empty for all.")),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="benchwright.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Query",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("line", models.PositiveBigIntegerField(null=True)),
                ("source_id", models.CharField(blank=True, max_length=200)),
                (
                    "fingerprint",
                    models.CharField(
                        help_text="Of its content and occurrence number.", max_length=32
                    ),
                ),
                ("metadata", models.JSONField(default=dict)),
                (
                    "language",
                    models.CharField(
                        choices=[
                            ("zh", "Chinese"),
                            ("en", "English"),
                            ("ar", "Arabic"),
                            ("de", "German"),
                            ("es", "Spanish"),
                            ("fr", "French"),
                            ("he", "Hebrew"),
                            ("hi", "Hindi"),
                            ("id", "Indonesian"),
                            ("it", "Italian"),
                            ("ja", "Japanese"),
                            ("ko", "Korean"),
                            ("pt", "Portuguese"),
                            ("ru", "Russian"),
                            ("th", "Thai"),
                            ("vi", "Vietnamese"),
                            ("und", "Unknown"),
                        ],
                        default="und",
                        max_length=8,
                    ),
                ),
                (
                    "redacted",
                    models.JSONField(
                        default=list, help_text="The kinds of data that were replaced."
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("ingested", "Not scored yet"),
                            ("unscored", "Could not be scored"),
                            ("scored", "Ready to route"),
                            ("write", "To write"),
                            ("verify", "To verify"),
                            ("adjudicate", "To adjudicate"),
                            ("verified", "Verified"),
                        ],
                        default="ingested",
                        max_length=16,
                    ),
                ),
                (
                    "compared",
                    models.BooleanField(default=False, help_text="Whether dedup has seen it."),
                ),
                (
                    "touched",
                    models.BooleanField(default=False, help_text="Protects it from machine drops."),
                ),
                (
                    "dropped",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("duplicate", "Exact copy"),
                            ("paraphrase", "Paraphrase"),
                            ("easy", "Too easy"),
                            ("manual", "Dropped by a curator"),
                            ("empty", "Empty"),
                            ("greeting", "Only a greeting"),
                            ("noise", "Noise"),
                            ("too_short", "Too short"),
                            ("too_long", "Too long"),
                            ("language", "Another language"),
                            ("erased", "Erased"),
                        ],
                        max_length=16,
                    ),
                ),
                ("difficulty", models.FloatField(null=True)),
                (
                    "difficulty_basis",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reference", "Against the reference"),
                            ("disagreement", "Panel disagreement"),
                            ("recorded", "Recorded ratings"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "difficulty_run",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="curation.difficultyrun",
                    ),
                ),
                (
                    "duplicate_of",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="duplicates",
                        to="curation.query",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="queries",
                        to="benchwright.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("score", models.FloatField()),
                (
                    "difference",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("negation", "One has a negation that the other lacks."),
                            ("name", "A name differs."),
                            ("order", "Words have traded places."),
                            ("words", "Some words differ."),
                            ("length", "Too long for the model to read whole."),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[("same", "Same question"), ("different", "Different questions")],
                        max_length=16,
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairs",
                        to="benchwright.project",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairs_as_match",
                        to="curation.query",
                    ),
                ),
                (
                    "query",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairs",
                        to="curation.query",
                    ),
                ),
            ],
            options={
                "ordering": ["-score", "id"],
            },
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.JSONField()),
                (
                    "query",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="original",
                        to="curation.query",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Drop",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("duplicate", "Exact copy"),
                            ("paraphrase", "Paraphrase"),
                            ("easy", "Too easy"),
                            ("manual", "Dropped by a curator"),
                            ("empty", "Empty"),
                            ("greeting", "Only a greeting"),
                            ("noise", "Noise"),
                            ("too_short", "Too short"),
                            ("too_long", "Too long"),
                            ("language", "Another language"),
                            ("erased", "Erased"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "score",
                    models.FloatField(help_text="The similarity, or the difficulty.", null=True),
                ),
                ("note", models.TextField(blank=True)),
                ("by_machine", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "overruled",
                    models.BooleanField(default=False, help_text="Undone by a person, for good."),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="curation.query",
                    ),
                ),
                (
                    "query",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drops",
                        to="curation.query",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(default=1)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("file", "From the file"),
                            ("model", "From a model"),
                            ("person", "From a person"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "labels_only",
                    models.BooleanField(
                        default=False, help_text="Its author wrote none of the text."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("question", models.TextField()),
                ("category", models.CharField(blank=True, max_length=200)),
                ("subcategory", models.CharField(blank=True, max_length=200)),
                (
                    "category_origin",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("file", "From the file"),
                            ("model", "From a model"),
                            ("person", "From a person"),
                        ],
                        max_length=8,
                    ),
                ),
                ("category_confidence", models.FloatField(null=True)),
                ("kind", models.CharField(default="open", max_length=16)),
                (
                    "payload",
                    models.JSONField(default=dict, help_text="What the item's kind needs besides."),
                ),
                ("reference", models.TextField(blank=True)),
                (
                    "reference_origin",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("file", "From the file"),
                            ("model", "From a model"),
                            ("person", "From a person"),
                        ],
                        max_length=8,
                    ),
                ),
                ("evidences", models.JSONField(default=list, help_text="A list of {url, quote}.")),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "query",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="curation.query",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("rater", models.CharField(max_length=200)),
                (
                    "key",
                    models.CharField(
                        help_text="A hash of all that the rater was shown.", max_length=32
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("reference", "Against the reference"),
                            ("disagreement", "Panel disagreement"),
                            ("recorded", "Recorded ratings"),
                        ],
                        max_length=16,
                    ),
                ),
                ("score", models.FloatField()),
                ("max_score", models.FloatField()),
                ("reasons", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "answer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="ratings",
                        to="curation.answer",
                    ),
                ),
                (
                    "query",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="curation.query",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="curation.revision",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="query",
            name="revision",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="curation.revision",
            ),
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        choices=[
                            ("personal_name", "May be a person's name"),
                            ("street_address", "May be a street address"),
                            ("truncated", "The log cut this text short"),
                        ],
                        max_length=32,
                    ),
                ),
                ("words", models.TextField()),
                ("dismissed_at", models.DateTimeField(null=True)),
                (
                    "dismissed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="benchwright.project",
                    ),
                ),
                (
                    "query",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="curation.query",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="curation.revision",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(help_text="Among the job's files.")),
                (
                    "kind",
                    models.CharField(
                        choices=[("queries", "Queries"), ("records", "Records")], max_length=16
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("format", models.CharField(max_length=16)),
                ("encoding", models.CharField(max_length=64)),
                (
                    "columns",
                    models.JSONField(help_text="The column that each field was read from."),
                ),
                ("read", models.PositiveBigIntegerField(default=0)),
                ("added", models.PositiveBigIntegerField(default=0)),
                ("known", models.PositiveBigIntegerField(default=0)),
                ("rejected", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "removed",
                    models.PositiveBigIntegerField(
                        default=0, help_text="Of the added, by an undo."
                    ),
                ),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="sources",
                        to="benchwright.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="benchwright.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Rejection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("line", models.PositiveBigIntegerField()),
                ("reason", models.TextField()),
                ("excerpt", models.TextField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejections",
                        to="curation.source",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="query",
            name="source_file",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="queries",
                to="curation.source",
            ),
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=500)),
                ("text_hash", models.CharField(max_length=32)),
                ("data", models.BinaryField(help_text="Little-endian float16.")),
                (
                    "read_whole",
                    models.BooleanField(help_text="Whether the text fitted the model's window."),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vectors",
                        to="benchwright.project",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                fields=["project", "settings", "model", "prompt_hash"],
                name="curation_an_project_d9bdf2_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                fields=("project", "prompt_hash", "model", "settings", "sample"),
                name="answered_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="category",
            constraint=models.UniqueConstraint(
                fields=("parent", "name"), name="unique_subcategory"
            ),
        ),
        migrations.AddConstraint(
            model_name="category",
            constraint=models.UniqueConstraint(
                condition=models.Q(("parent", None)),
                fields=("project", "name"),
                name="unique_category",
            ),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="erased_once"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("query", "match"), name="asked_once"),
        ),
        migrations.AddConstraint(
            model_name="drop",
            constraint=models.UniqueConstraint(
                condition=models.Q(("undone_at", None)), fields=("query",), name="one_standing_drop"
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("author__isnull", False)),
                fields=["author"],
                name="written_revisions",
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("query", "number"), name="linear_history"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(
                fields=("job", "position"), name="one_source_per_file"
            ),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "read",
                        django.db.models.expressions.CombinedExpression(
                            django.db.models.expressions.CombinedExpression(
                                models.F("added"), "+", models.F("known")
                            ),
                            "+",
                            models.F("rejected"),
                        ),
                    )
                ),
                name="every_row_accounted_for",
            ),
        ),
        migrations.AddIndex(
            model_name="query",
            index=models.Index(
                fields=["project", "dropped", "stage"], name="curation_qu_project_42cbe5_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="query",
            index=models.Index(
                fields=["project", "source_id"], name="curation_qu_project_039b65_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="query",
            index=models.Index(
                condition=models.Q(("duplicate_of__isnull", False)),
                fields=["duplicate_of"],
                name="merged_queries",
            ),
        ),
        migrations.AddConstraint(
            model_name="query",
            constraint=models.UniqueConstraint(
                fields=("project", "fingerprint"), name="row_added_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="vector",
            constraint=models.UniqueConstraint(
                fields=("project", "model", "text_hash"), name="embedded_once"
            ),
        ),
    ]
