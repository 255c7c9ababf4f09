"""tantivy: BM25 with its English stemmer and stop list, over the fields text, author and date."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import tantivy
from tantivy import FieldType, Filter, Occur, Query

from recallgate import Hit
from recallgate.peers.passages import Passage
from recallgate.peers.peer import Options, Peer

SEARCHED = ("text", "author", "date")
#: In bytes, as in tantivy's own analyzers.
LONGEST_TOKEN = 40


class Tantivy(Peer):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options, "tantivy", "BM25 with stems and stop words")
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("project", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        builder.add_integer_field("created_at", fast=True)
        builder.add_integer_field("start", stored=True)
        builder.add_integer_field("end", stored=True)
        for field in SEARCHED:
            builder.add_text_field(field, stored=True, tokenizer_name="english")
        self._schema = builder.build()
        self._analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
            .filter(Filter.remove_long(LONGEST_TOKEN))
            .filter(Filter.lowercase())
            .filter(Filter.ascii_fold())
            .filter(Filter.stopword("english"))
            .filter(Filter.stemmer("english"))
            .build()
        )
        self._index = tantivy.Index(self._schema, path=str(folder))
        self._index.register_tokenizer("english", self._analyzer)
        # A writer locks the index, so a process that only searches opens none.
        self._writer: tantivy.IndexWriter | None = None

    def replace(self, project: str, document_ids: Sequence[str], passages: Sequence[Passage]) -> None:
        self._writer = self._writer or self._index.writer()
        in_project = Query.term_query(self._schema, "project", project)
        named = Query.term_set_query(self._schema, "id", document_ids)
        self._writer.delete_documents_by_query(in_project.and_must_match(named))
        for passage in passages:
            row = tantivy.Document(
                project=project, id=passage.document_id, text=passage.text, author=passage.author, date=passage.date
            )
            row.add_integer("created_at", passage.created_at)
            row.add_integer("start", passage.start)
            row.add_integer("end", passage.end)
            self._writer.add_document(row)

    def settle(self) -> None:
        if self._writer:
            self._writer.commit()
            self._writer.wait_merging_threads()
            self._writer = None
        self._index.reload()

    def rank(self, project: str, query: str, before: int | None, count: int) -> Iterator[Hit]:
        # Term queries, since the query parser would take a question's punctuation for syntax.
        words = [
            (Occur.Should, Query.term_query(self._schema, field, term, index_option="freq"))
            for term in dict.fromkeys(self._analyzer.analyze(query))
            for field in SEARCHED
        ]
        filters = [Query.term_query(self._schema, "project", project, index_option="basic")]
        if before is not None:
            filters.append(
                Query.range_query(self._schema, "created_at", FieldType.Integer, None, before, include_upper=False)
            )
        scoped = Query.boolean_query(words).and_must_match(*(Query.const_score_query(one, 0.0) for one in filters))
        searcher = self._index.searcher()
        for score, address in searcher.search(scoped, count, count=False).hits:
            row = searcher.doc(address)
            yield {"documentId": row["id"][0], "score": score, "start": row["start"][0], "end": row["end"][0]}

    def close(self) -> None:
        self.settle()
