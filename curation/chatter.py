"""Rules for what is plainly no question. In doubt, the text stays."""

import re
import unicodedata

from benchwright.items.history import ASSISTANT, SYSTEM, USER, History
from benchwright.text import PLACEHOLDER, fold

_MAX_CHATTER_CHARACTERS = 40
_GREETING = re.compile(
    r"(?:(?:h+i+|he+l+o+|he+y+|hiya|howdy|greetings|good(?:morning|afternoon|evening|night)"
    r"|thanks|thankyou|thx|ok|okay|bye|goodbye)(?:there|all|everyone|chatgpt|gpt|bot|alot|verymuch)?"
    r"|(?:[你您]们?好|大家好|哈[喽啰囉罗]|嗨|喂|在[吗嗎么不]|早上好|[早晚午]安|[上中下]午好|晚上好"
    r"|谢谢[你您]?|謝謝[你您]?|多谢|好的|再[见見]|拜拜)[啊呀哦啦]?){1,3}"
)
_NOISE = re.compile(r"(?:test(?:ing)?|测试|測試)+(?:123|一下)?|([^\W\d])\1{3,}|(?:asdf?){2,}")
# These are matched with no spaces or stops.
_STOCK_PROMPT = re.compile(
    r"youare(?:an?)?(?:helpful|friendly|honest|harmless|useful|and|ai|chat|virtual)+assistant"
    r"|你是一[个位名](?:乐于助人|有帮助|有用|友好|智能|人工智能|ai|的)*助[手理]"
)
_MAX_WELCOME_CHARACTERS = 300
# What each sentence of a welcome has, unless it is a greeting.
_WELCOME = re.compile(
    r"(?i)\b(?:(?:can|may|could|how|what)\b.{0,20}\bI (?:\w+ )?(?:help|assist|do for|be of)"
    r"|(?:here|happy|glad|ready) to (?:help|assist|answer|chat)|your mind|welcome|feel free"
    r"|(?:nice|good|glad|great) to (?:meet|see|hear)|how are you|anything.{0,30}\b(?:help|ask|know)"
    r"|I(?:'m| am) .{0,30}(?:assistant|AI|bot|model))"
    r"|有(?:什么|任何).{0,12}(?:帮|问|聊|效劳|需要)|(?:能|可以)为[你您]|很高兴|欢迎|请问需要|随时"
    r"|我是.{0,20}(?:助手|助理|客服|机器人|模型)"
)
_RULE_CHARACTERS = frozenset(_GREETING.pattern + _NOISE.pattern)
_KEY_ROWS = "qwertyuiop asdfghjkl zxcvbnm"
_SPACE_OR_STOP = re.compile(r"[\s,.!?~。、…]+")
_WORD_CHARACTER = re.compile(r"[^\W_]")


def is_chatter(text: str) -> bool:
    return bool(kind_of_chatter(text))


def is_assent(text: str) -> bool:
    return _SPACE_OR_STOP.sub("", fold(text)) in ("ok", "okay", "好的")


def kind_of_chatter(text: str) -> str:
    """One of empty, greeting and noise, or else an empty string."""
    text = text.strip()
    first = text[:1]
    # Most Chinese questions end here: they start with a character that no rule has.
    if "\u4e00" <= first <= "\u9fff" and first not in _RULE_CHARACTERS and text.count(first) < 4:
        return ""
    if not _WORD_CHARACTER.search(text):
        categories = {unicodedata.category(character) for character in text.replace("\ufffd", "")}
        if categories <= {"Cf", "Cc", "Zs"}:
            return "empty"
        # Emoji alone can be a question, as in a guessing game.
        if "So" not in categories:
            return "noise"
    elif len(text) <= _MAX_CHATTER_CHARACTERS or text.count(text[0]) == len(text):
        bare = _SPACE_OR_STOP.sub("", fold(text))
        if _GREETING.fullmatch(bare):
            return "greeting"
        if _NOISE.fullmatch(bare) or (len(bare) > 3 and bare in _KEY_ROWS and bare != "qwerty"):
            return "noise"
        if "[" in text and not _WORD_CHARACTER.search(PLACEHOLDER.sub("", text)):
            return "noise"
    return ""


def what_matters_in(history: History) -> History:
    """The history without what cannot change the answer.

    That is a stock system prompt, and the greetings with which the conversation opens.
    """
    system = []
    for position, each in enumerate(history):
        text = each["content"]
        if each["role"] == SYSTEM:
            if not _STOCK_PROMPT.fullmatch(_SPACE_OR_STOP.sub("", fold(text[:200]))):
                system.append(each)
        elif not _is_opening(each["role"], text):
            return [*system, *history[position:]]
    return system


def _is_opening(role: str, text: str) -> bool:
    """A greeting, or a welcome such as "Can I help?". "Which size?" is neither."""
    if role == USER:
        return kind_of_chatter(text) == "greeting"
    if role != ASSISTANT or len(text) > _MAX_WELCOME_CHARACTERS:
        return False
    sentences = [each for each in re.split(r"[.!?。！？\n]", text) if _WORD_CHARACTER.search(each)]
    return all(is_chatter(sentence) or _WELCOME.search(sentence) for sentence in sentences)
