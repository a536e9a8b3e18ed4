"""The names that a log's columns go by."""

from benchwright.notices import Notice
from curation.ingest.shapes import KIND_FIELDS
from curation.readers import Schema
from curation.readers.columns import plain_name

# Names that can only be those of the question's column.
_SURE = [
    *("question", "query", "prompt", "user_query", "user_question", "user_prompt", "user_input"),
    *("user_message", "question_text", "query_text", "questions", "queries", "prompts"),
    *(
        "问题",
        "提问",
        "题目",
        "用户问题",
        "用户提问",
        "用户输入",
        "用户输入内容",
        "问题内容",
        "問題",
        "提問",
        "題目",
    ),
]
# These are the question's column unless the row also has a conversation.
_LIKELY = ["instruction", "input", "text", "content", "message", "内容", "文本", "输入", "內容"]

SCHEMA = Schema(
    aliases={
        "question": [
            *_SURE,
            *("mapping", "chat", "instruction", "proxy_server_request", "messages"),
            *("conversations", "conversation", "turns", "input"),
            *_LIKELY,
            "body",
            "request",
            "history",
            "problem",
            *("chat_messages", "contents", "inputs", "gen_ai.input.messages"),
            *("attributes.gen_ai.input.messages", "attributes", "resourceSpans"),
            "conversation_input",
        ],
        "id": [
            *("question_id", "query_id", "prompt_id", "custom_id", "id", "uid", "conversation_id"),
            *("conversation_hash", "request_id", "trace_id", "编号", "序号", "編號", "序號"),
        ],
        "category": ["category", "user_intent", "intent", "类别", "分类", "類別", "分類"],
        "subcategory": ["subcategory", "子类别", "子类", "子類別"],
        # Not "answer" or "response": in a log, that is what the service replied.
        "reference": [
            *("reference", "reference_answer", "reference_ans", "参考答案", "标准答案", "參考答案"),
        ],
        "evidences": ["evidences", "evidence", "证据", "證據"],
        # Columns of these names may hold anything, so their cells are looked at first.
        "history": [],
        "criteria": [],
    },
    required="question",
    remedy=Notice(
        "name the one that holds the question with --column, adding --no-header if "
        "that line is data, or use --plain if each line is a question"
    ),
    combinable=("question", "options", "accepted", "tests", "setup"),
)
FIELDS = [*SCHEMA.aliases, *KIND_FIELDS]

SURE_NAMES = {plain_name(name) for name in _SURE}
LIKELY_NAMES = {plain_name(name) for name in [*_LIKELY, "body", "request", "problem"]}
