"""E-mail addresses, IP addresses, keys and passwords."""

import ipaddress
import re
from collections.abc import Iterator

from benchwright.text import HAN
from curation.privacy.context import MatchContext, cue

_DOMAIN = re.compile(
    r"@(?:[A-Za-z\d][A-Za-z\d-]{0,62}[.。]){0,5}?(?:[A-Za-z\d][A-Za-z\d-]{0,62}\.){1,6}(?P<ending>[A-Za-z]{2,24})(?![A-Za-z\d_(])"
)
_MAILBOX = re.compile(rf"(?:[A-Za-z\dÀ-ÿ_][A-Za-z\dÀ-ÿ._%+'-]*|[{HAN}]{{1,3}})$")
_FILE_TYPES = re.compile("png|jpe?g|gif|svg|webp|js|ts|css|json|py|txt|html|service|git|pdf")
_MAIL_ENDINGS = re.compile("com|org|net|edu|gov|info|biz|[a-z]{2}")
_MAIL_CUE = cue(r"\b(?:e-?mails?|mail\w*|contact|write to|reach|inbox)\b|邮[箱件]|郵[箱件]|联系")
# After the @ of a matrix product or a decorator: an object, or one of its attributes.
_CODE_OBJECT = re.compile(r"@(?:self|this|cls|np|jnp|torch|tf|nn)\.(?!(?:com|org|edu|gov)\b)")
_CODE_ATTRIBUTE = re.compile(
    "weights?|bias(?:es)?|data|values|grad|shape|transpose|params?|kernel|matrix|route|setter"
)
_MATRIX_CUE = cue(
    r"\b(?:matri(?:x|ces)|matmul|tensors?|numpy|(?:py)?torch|layers?|decorators?)\b|矩阵|张量|装饰器"
)

_IPV4 = re.compile(r"(?<![\dA-Za-z_])(?<![\dA-Za-z]\.)(?:\d{1,3}\.){3}\d{1,3}(?![\dA-Za-z_]|\.\d)")
_IPV6 = re.compile(r"(?<![\dA-Za-z])[23fF][\dA-Fa-f]{3}(?::[\dA-Fa-f]{0,4}){2,7}(?![\dA-Za-z:])")
_IP_CUE = cue(r"\b(?:ip|ipv4|address|addr|host|server|ssh|ping)\b|地址|服务器|主机|://|@")
_VERSION = cue(
    r"(?:\b(?:version|ver|v|release|build|firmware|driver|section|chapter|clause|oid"
    r"|(?:upgrad|updat)\w+)\b|版本|固件|驱动|升级到|[=>~]=|第|[a-z][/-])(?:\W|is|to|from|[号是为]){0,4}$"
)
_NETWORKING = cue(
    r"\b(?:subnet\w*|netmask|mask|cidr|gateway|rout(?:ers?|es?|ing)|switch(?:es)?|interfaces?"
    r"|vlans?|ospf|bgp|nat|acl|dhcp|broadcast|network address|prefix)\b"
    r"|子网|掩码|网段|网关|路由|交换机|网络地址|广播地址|地址块|主机数"
)
_PREFIX_LENGTH = re.compile(r"/\d{1,3}(?![\w/]|\.\w)")
_POSSESSIVE = cue(r"\b(?:my|our|his|her|their)\b|我|他的|她的")
# How far from an address a word can say that the question is about networks.
_TOPIC_REACH = 400
_PUBLIC_RESOLVERS = {"8.8.8.8", "8.8.4.4", "1.1.1.1", "114.114.114.114", "223.5.5.5"}

_KEY = re.compile(
    r"(?<![A-Za-z\d])(?:sk-(?=[\w-]{0,80}[\dA-Z])[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|(?:AKIA|ASIA)[A-Z\d]{16}"
    r"|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abeprs]-[\w-]{10,}|AIza[\w-]{30,}"
    r"|(?:hf|gsk|npm)_[A-Za-z\d]{28,}|bw_[\w-]{43}|LTAI\w{12,}|AKID\w{28,}|SG\.[\w-]{20,}\.[\w-]{20,}"
    r"|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[A-Za-z\d+/=]{16,}|\s|\\n)+(?:[A-Za-z\d+/=]*(?:\s"
    r"|\\n)*-----END [A-Z ]*PRIVATE KEY-----)?",
    re.ASCII,
)
_NAMED_KEY = re.compile(
    r"(?:(?:key|token|secret|appid|密钥|令牌)[\"']?(?:\s{0,3}[:=是为]|\s+is)?\s{0,3}[\"'`]?"
    r"|Bearer |Basic )"
    r"(?<![A-Za-z])(?P<key>[\w+/=.~-]{16,1000}+)(?![\w+/=.~(-])",
    re.ASCII | re.IGNORECASE,
)
_URL_PASSWORD = re.compile(
    r"://[^\s:/@]{0,100}:(?!\d+[/?])([^\s/]{1,200})@(?=[\w\[])|[?&;](?:password|passwd|pwd|pass)=([^\s&;#\"'<>]+)",
    re.IGNORECASE,
)
_STATED_PASSWORD = re.compile(
    r"(?:(?<![?&])pass(?:word|wd)|密[码碼])[\"']?(?:\s{0,3}[:=是为]|\s+is:?)\s{0,3}[\"'`]?((?=[!-~]{0,40}\d)[\w!@#$%^&*+.-]{5,63}[\w!@#$%^&*+])(?![\w.]*[\w(\[])",
    re.ASCII | re.IGNORECASE,
)
_DUMMY_VALUE = re.compile(
    r"^[$%{<]|^(?:sha|aes|base|md|utf|argon)-?\d+$|^[a-z]+_[a-z]+_[a-z]+_|your|xxxx|\*\*\*|\ue000",
    re.IGNORECASE,
)


def find_emails(text: str) -> Iterator[MatchContext]:
    # From the @ outwards: searching for the mailbox first takes quadratic time on a long word.
    for domain in _DOMAIN.finditer(text):
        mailbox = _MAILBOX.search(text, max(0, domain.start() - 64), domain.start())
        if (
            mailbox is None
            or mailbox[0] == "git"
            or _FILE_TYPES.fullmatch(domain["ending"].lower())
        ):
            continue
        candidate = MatchContext(text, mailbox.start(), domain.end())
        if not _is_code(candidate, domain):
            yield candidate


def _is_code(candidate: MatchContext, domain: re.Match[str]) -> bool:
    """`x@self.weight` is a product of matrices, and `@app.route` a decorator."""
    ending = domain["ending"].lower()
    is_usual = bool(_MAIL_ENDINGS.fullmatch(ending))
    if not is_usual and (candidate.in_code or candidate.is_operand):
        return True
    if candidate.follows(_MAIL_CUE, reach=20):
        return False
    if _CODE_OBJECT.match(domain[0]):
        return True
    about_matrices = bool(_MATRIX_CUE.search(f"{candidate.before} {candidate.after}"))
    if is_usual:
        # A two-letter ending after a one-letter variable may be an attribute, and not a country.
        return about_matrices and len(ending) == 2 and candidate.value.index("@") == 1
    return about_matrices or bool(_CODE_ATTRIBUTE.fullmatch(ending))


def find_ip_addresses(text: str) -> Iterator[MatchContext]:
    for match in (*_IPV4.finditer(text), *_IPV6.finditer(text)):
        try:
            address = ipaddress.ip_address(match[0])
        except ValueError:
            continue
        candidate = MatchContext(text, *match.span())
        is_reserved = (
            address.is_loopback or address.is_multicast or match[0].startswith(("0.", "255."))
        )
        is_network = re.match(r"/\d", candidate.after) and match[0].endswith((".0", "::"))
        if (
            is_reserved
            or is_network
            or match[0] in _PUBLIC_RESOLVERS
            or _VERSION.search(candidate.before[-30:])
        ):
            continue
        local = match[0].lower().startswith(("10.", "192.168.", "172.", "fd"))
        local = local and address.is_private
        if _is_the_subject(candidate, local):
            continue
        like_a_version = address.version == 4 and (
            max(address.packed) < 30 or address.packed[3] == 0
        )
        if not like_a_version or local or candidate.follows(_IP_CUE):
            yield candidate


def _is_the_subject(candidate: MatchContext, local: bool) -> bool:
    """Whether the address belongs to the question itself: in code, or in one about networks."""
    around = candidate.text[max(0, candidate.start - _TOPIC_REACH) : candidate.end + _TOPIC_REACH]
    about_networks = bool(_NETWORKING.search(around))
    has_prefix = bool(_PREFIX_LENGTH.match(candidate.text, candidate.end))
    if local:
        return has_prefix or about_networks or candidate.in_code
    # A public address may be someone's, unless it is an exercise on subnets.
    return has_prefix and about_networks and not _POSSESSIVE.search(candidate.before)


def find_keys(text: str) -> Iterator[MatchContext]:
    for match in _KEY.finditer(text):
        if not re.search("your|xxxx", match[0], re.IGNORECASE):
            yield MatchContext(text, match.start(), match.start() + len(match[0].rstrip()))
    for match in _NAMED_KEY.finditer(text):
        value = match["key"].rstrip(".")
        # A key mixes letters and digits, where a variable's name has a digit or two at most.
        mixed = sum(map(str.isdigit, value)) > 2 and sum(map(str.isalpha, value)) > 2
        if mixed and not _DUMMY_VALUE.search(value):
            start = match.start("key")
            yield MatchContext(text, start, start + len(value))


def find_passwords(text: str) -> Iterator[MatchContext]:
    for match in (*_URL_PASSWORD.finditer(text), *_STATED_PASSWORD.finditer(text)):
        # Each alternative of these patterns has one group, which is the password.
        candidate = MatchContext(text, *match.span(match.lastindex or 0))
        if not _DUMMY_VALUE.search(candidate.value):
            yield candidate
