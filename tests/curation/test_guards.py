"""The pairs in this file are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchwright.diffing import mark_differences
from benchwright.number_words import numbers_in
from curation.dedup.folding import exact_key, skeleton
from curation.dedup.guards import difference
from curation.dedup.wording import Wording

OPENING = "Read the following report on the harbour and its many ships with care. " * 15


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("What is AI?", " what  is ＡＩ", True),
        ("你好，世界！", "你好 世界", True),
        ("若x+1=3，求x。", "若 x + 1 = 3, 求 x", True),
        ("Solve x+1=3. Show the steps.", "Solve x + 1 = 3, show the steps", True),
        ("what does f(a, b) return", "What does f(a,b) return?", True),
        ("List 1, 2, 3", "List 1，2，3", True),
        (f"{OPENING}Then, sum up!", f"{OPENING.replace('.', ';')} then sum up", True),
        ("I was born in 1990!", "I was born in 1990.", True),
        ("比较“苹果”、“香蕉”", "比较“苹果”，“香蕉”", True),
        ("回答问题.1+1等于几", "回答问题：1+1等于几", True),
        ("it is (really?) so", "it is (really) so", True),
        ("已知y=sinx,求y'", "已知y=sinx,求y''", False),
        ("计算 2*(a+b)!", "计算 2*(a+b)", False),
        ("what does the ? operator do", "what does the ! operator do", False),
        ("explain ^a.*?b$", "explain ^a.*b$", False),
        ("is 1 == '1'", "is 1 == 1", False),
        ("0.333...", "0.333", False),
        ("sum 1,2,...,100", "sum 1,2,100", False),
        ("3.14", "314", False),
        ("what is .5", "what is 5", False),
        ("x²", "x2", False),
        ("1 2", "12", False),
        ("step 1. 2 eggs", "step 12 eggs", False),
        ("a+b", "a-b", False),
        ("5!", "5", False),
        ("n! grows", "n grows", False),
        ("find f'(2)", "find f(2)", False),
        ("f(a,b)", "f(ab)", False),
        ('"1"+"1"', "1+1", False),
        ("what is a[:n]", "what is a[n:]", False),
        ("if !x then", "if x then", False),
        ("when do I use ';'", "when do I use ':'", False),
        ("{ int a; int b }", "{ int a int b }", False),
        ("???", "!!!", False),
        ("git branch -d", "git branch -D", False),
        (r"what does \d match", r"what does \D match", False),
        ("AaBb的配子", "AABB的配子", False),
    ],
)
def test_exact_copies(one, other, same):
    assert (exact_key(one) == exact_key(other)) == same


@given(
    st.lists(st.sampled_from(["why", "sky", "天空", "颜色", "blue"]), min_size=1),
    st.lists(st.sampled_from([" ", ", ", "。", "？", "\n\t", "! ", "；"]), min_size=1),
)
def test_punctuation_between_words_is_never_a_difference(words, signs):
    dressed = "".join(word + signs[at % len(signs)] for at, word in enumerate(words))
    assert exact_key(dressed) == exact_key(" ".join(words))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("三百零五和十二", ["305", "12"]),
        ("二〇二四年两万三千人", ["2024", "23000"]),
        ("一亿二千万", ["120000000"]),
        ("一个问题，第一章", ["1"]),
        ("three of 1,000 or 2.5", ["3", "1000", "2.5"]),
        ("often someone", []),
    ],
)
def test_numbers_are_read_however_they_are_written(text, numbers):
    assert numbers_in(skeleton(text)) == numbers


@pytest.mark.parametrize(
    ("one", "other", "why"),
    [
        ("a solid with 6 faces", "a solid with 8 faces", "number"),
        ("三角形的面积", "四角形的面积", "number"),
        ("what does 😀 mean", "what does 😭 mean", "symbol"),
        ("if f(x)=x, find f'(2)", "if f(x)=x, find f(2)", "symbol"),
        ("(1+2)*3=?", "1+(2*3)=?", "symbol"),
        ("Is x > y?", "Is y > x?", "symbol"),
        ("best c books", "best c++ books", "symbol"),
        ("负五的绝对值", "五的绝对值", "symbol"),
        ("square root of 4", "square of 4", "symbol"),
        ("计算(2加3)乘4", "计算2加(3乘4)", "symbol"),
        ("twenty one divided by three", "twenty divided by three", "number"),
        ("the first president", "the president", "number"),
        ("老板欠我钱怎么办", "我欠老板钱怎么办", "order"),
        ("Can my landlord sue me?", "Can I sue my landlord?", "order"),
        ("how to draw a plane", "how to draw a plan", "words"),
        ("what is love", "什么是爱", "language"),
        ("why is it safe", "why isn't it safe", "negation"),
        ("孕妇可以吃什么水果", "孕妇不可以吃什么水果", "negation"),
        ("吃饭不喝水好吗", "不吃饭喝水好吗", "negation"),
        ("flights to Oslo", "flights to Bergen", "name"),
        ("cheap hotels", "cheap hotels in Rome", "name"),
        ("李白写过哪些诗", "杜甫写过哪些诗", "name"),
        ("foods with vitamin a", "foods with vitamin d", "name"),
        ('spell "big"', 'spell "large"', "name"),
        ("How do I convert Java to Python?", "How to convert Python to Java?", "order"),
        ("北京到上海的高铁", "上海到北京的高铁", "order"),
        ("flights to oslo", "flights from oslo", "order"),
        ("猫追狗", "猫被狗追", "order"),
        ("我爱你用英语怎么说", "你爱我用英语怎么说", "order"),
        ("Is 10 a factor of 5?", "Is 5 a factor of 10?", "order"),
        ("is milk chocolate sweet", "is chocolate milk sweet", "order"),
        ("how to gain weight", "how to lose weight", "words"),
        ("Why is the sky blue?", "Is the sky blue?", "words"),
        ("Who is the president?", "Who was the president?", "words"),
        ("怎么做红烧肉", "怎么做红烧牛肉", "words"),
        ("я люблю кошек", "я не люблю кошек", "words"),
        (f"{OPENING}Be brief.", OPENING, "length"),
        ("what does %m print", "what does %M print", "symbol"),
        ("is 5 mW a lot", "is 5 MW a lot", "symbol"),
        ("is 5 mw a lot", "is 5 MW a lot", None),
        ("how to turn on the light", "how to turn off the light", "words"),
        ("how do I log in", "how do I log out", "words"),
        ("are all birds able to fly", "are some birds able to fly", "words"),
        ("how much should I sleep", "how should I sleep", "words"),
        ("when did world war i end", "when did world war end", "name"),
        ("How do I learn Python quickly?", "How can I quickly learn Python?", None),
        ("猫和狗有什么区别", "狗和猫的区别是什么", None),
        ("给我3个学习建议", "给我三个学习建议", None),
        ("这部电影好不好看", "这部电影好看吗", None),
    ],
)
def test_guards(one, other, why):
    assert difference(Wording(one), Wording(other)) == why
    assert difference(Wording(other), Wording(one)) == why


def test_differences_are_marked_by_word_or_character():
    marked = mark_differences("go to Oslo", "Go to Bergen")[1]
    assert marked == [("Go to ", False), ("Bergen", True)]
    assert mark_differences("春天的诗", "秋天的诗")[0] == [("春", True), ("天的诗", False)]


def test_a_late_difference_in_a_long_text_is_shown():
    (shared, _), changed = mark_differences(OPENING * 50 + "cats", OPENING * 50 + "dogs")[1]
    assert changed == ("dogs", True)
    assert len(shared) < 200
