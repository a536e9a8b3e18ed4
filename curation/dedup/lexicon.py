"""Words that a paraphrase may add, drop or swap. Model-written."""

import re

# Words that do not affect what is asked.
STOP_WORDS = frozenset(
    """
    a about actually an and any anybody anyone are am as at be been being can could did do does ever
    exactly for get give got has have i in is it its just kindly know me my of on one ones our
    people person please possible really shall should so some somebody someone tell thank thanks
    that the there these thing things this those to u us very we were was will would you your
    between currently done doing else even getting going had having might now own something
    such their them then they truly with
    您好 你好 你们 有人 哪位 辛苦 拜托 这边 于 之中 当中 的话 自己 觉得 认为 急需 求解 非常感谢 感谢
    的 地 得 了 吗 呢 啊 呀 吧 么 嘛 哦 啦 呗 哇 捏 咯 哟 是 有 我 你 您 俺 请 问 请问 一下 个 一个
    些 一些 这 那 这个 那个 这是 那是 这种 这样 这些 这张 这部 这首 这款 这里 可以 能 能够 可 要
    需要 应该 该 会 才 才能 都 和 与 跟 及 以及 在 里 里面 中 着 过 把 给 来 去 就 还 也 又 到底
    究竟 大家 各位 谢谢 求 跪求 急求 急 求助 帮 帮忙 帮帮 知道 告诉 想 一般 比较 现在 啥子 呐 额 亲
    大神 高手 麻烦 之 它 关于 有关 进行 一款 一部 一首 一张 一种 一点 种 款
    """.split()  # noqa: SIM905
)

# The first of each line stands for the rest.
_SYNONYMS = """
    what which whats
    way method
    if whether
    who whom
    math maths mathematics
    rupee rs inr
    use using used utilise utilize
    kind type
    main major
    speak talk
    hate dislike
    choose select pick
    fix repair
    man men
    woman women
    exam examination
    calculate compute determine
    necessary needed
    movie film
    buy purchase
    start begin
    learn study
    tip advice suggestion
    difference differ different differentiate distinguish
    mean meaning
    opinion view thought think
    big large
    quick fast quickly
    improve enhance boost
    earn make
    best good great greatest top
    photo picture photograph
    hard difficult
    website site
    app application
    favorite favourite
    color colour
    affect effect impact
    important importance
    prepare preparation
    advantage benefit pro
    disadvantage drawback con
    reduce decrease
    stop quit
    job career
    child kid children
    phone smartphone
    true truth
    computer pc
    delete remove
    recommend suggest
    什么 何 啥 神马 哪个 哪些 哪种 哪款 哪家 哪部 哪一个 哪首 什么样 哪样 甚么 哪一种 哪一款 那些
    怎么 如何 怎样 咋 怎么样 咋样 怎样才能 肿么 怎 咋么
    为什么 为啥 为何
    哪里 哪儿 哪 何处 哪边 那里
    怎么办 咋办 咋整
    意思 含义 含意
    区别 差别 不同 差异 分别
    方法 办法 法子
    牌子 品牌
    图片 图 照片 相片
    歌 歌曲 首歌
    电影 影片 片子
    名字 名 名称 名叫 叫 叫做
    女生 女孩 女孩子 女的
    男生 男孩 男孩子 男的
    好 最好 好用 较好
    买 购买
    做 制作 弄
    或 或者
    快 快速
    删除 删掉 删
    修改 更改 改
    打开 开启
    关闭 关掉 关
    安装 装
    查 查询 查看
    治 治疗
    学 学习
    赚钱 挣钱
    忘记 忘
    梦见 梦到
    价格 价钱
    功效 作用 用处
    取名 起名
    出名 有名 著名
    没 没有
    类似 类似于
    经常 老是 总是 老 总
    电脑 计算机
    英语 英文
    日语 日文
    衣服 服装
    分辨 辨别 区分 鉴别
    用 使用
    这么 那么
    动漫 动画片
    账号 帐号 账户
    农历 阴历
    提高 提升
    类型 种类
    一共 总共
    很多 许多 好多
    去掉 去除
    取消 解除
    根据 按照
    举办 举行
    获得 得到 获取
    总结 归纳
"""
SYNONYM = {
    word: line.split()[0] for line in _SYNONYMS.strip().splitlines() for word in line.split()
}

# Many of these are stop words, but one group in the place of another changes the question.
CONTRASTS = [
    [set(group.split()) for group in groups.split("|")]
    for groups in [
        "我 俺 自己 | 你 您 你们",
        "my our | your | their",
        "i me we | they them",
        "get got getting | give",
        "was were did | will | is are",
        "and 和 与 | or 或 或者",
        "on | off",
        "in into | out",
        "am | pm",
        "all every | some any",
        "for | against",
    ]
]

# Phrases that the segmenter would split, or that look like a negation and are none.
_PHRASES = {
    phrase: plain
    for plain, phrases in {
        "为什么": "怎么回事 咋回事 什么原因 啥原因",
        "哪里": "什么地方 啥地方",
        "何时": "什么时候 啥时候 什么时间",
        "价格": "多少钱",
        "": "有木有 可不可以 是否 能否 可否 我想知道 我想问 谁知道 谁能 谁有 有没有 是不是 "
        "能不能 会不会 要不要",
    }.items()
    for phrase in phrases.split()
}
_PHRASE = re.compile("|".join(_PHRASES))
# The "A-not-A" form of a Chinese question, as in 好不好.
_A_NOT_A = re.compile(r"[不没](?<=(\w).)\1")
# Each is a substring, a pattern and its replacement. The pattern is tried only on a text that has
# the substring, which is many times faster to look for.
_ENGLISH = [
    (cue, re.compile(pattern), plain)
    for cue, pattern, plain in [
        (
            "what",
            r"\bwhat(?: is| are|'s)(?: the| some| a)? (?:best |good |possible )?(?:way|method)s?\b",
            "how",
        ),
        ("can", r"\b(?:can'?t|cannot)\b", "can not"),
        ("won", r"\bwon'?t\b", "will not"),
        ("nt ", r"\b(do|does|did|is|are)nt ", r"\1 not "),
        ("n't", r"n't\b", " not"),
        ("'", r"'(?<=[a-z]')(?:s|d|m|re|ll|ve)\b", " "),
        (" not", r"\b(?:why )?or (?:why )?not(?=[?.]|$)", " "),
        ("why", r"(?<=[a-z])(?:[,?]| and) *why\W*$", ""),
        ("u.s", r"\bu\.s\.(?:a\b)?", "usa"),
        ("the us", r"\bthe us\b", "usa"),
        ("united", r"\bunited states(?: of america)?\b", "usa"),
    ]
]
_CUE = re.compile("|".join(re.escape(cue) for cue, _pattern, _plain in _ENGLISH))


def normalise_phrases(tidied: str) -> str:
    text = tidied
    if _CUE.search(text):
        for cue, pattern, plain in _ENGLISH:
            if cue in text:
                text = pattern.sub(plain, text)
    if text.isascii():
        return text
    text = _PHRASE.sub(lambda found: _PHRASES[found[0]], text)
    return _A_NOT_A.sub("", text)
