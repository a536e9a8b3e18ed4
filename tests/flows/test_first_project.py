"""A first-time curator, in Chinese, with nothing but what the pages offer."""

import re

from playwright.sync_api import expect

from tests.flows.windows import PASSWORD, press, serious_violations
from tests.model_server import fails, says

QUESTIONS = [
    *(
        "怎样给领导写一封请假信？",
        "解释一下光合作用的过程。",
        "鸡兔同笼，头十个，脚二十八只，各有几只？",
    ),
    *("写一首关于秋天的五言绝句。", "唐朝为什么会由盛转衰？", "周末去杭州玩两天，怎么安排？"),
    *("怎样给领导写一封请假信", "你好"),
]
# As Excel saves it, with one row that has no question.
LOG = "编号,问题\n" + "".join(f"{n},{text}\n" for n, text in enumerate([*QUESTIONS, ""]))
# Names such as “Hugging Face” and “JSONL, JSON” stay, so it takes lower-case words to be English.
ENGLISH = re.compile(r"\b[A-Za-z]+[,:]? [a-z]{2,}\b(?!=)[^\n]*")


def working(call):
    if call.model == "裁判":
        return says(f"{{'综合得分': {1 + len(call.prompt) % 9}}}")
    return says("这个问题要分情况来看。")


def test_from_an_empty_home_to_tasks_through_a_failing_server(product, browser, server):
    url = product.serve("serve", "--no-worker")["url"]
    product.start("worker")
    link = product.run("user", "add", "站长", "--admin", "--json").json["invite_url"]
    page = browser.new_context(base_url=url, locale="zh-CN").new_page()
    # By what is wrong, the first page that has it.
    faults = {}

    def look(*, with_axe=False):
        page.wait_for_load_state()
        for fold in page.locator("main details:not([open])").element_handles():
            fold.evaluate("fold => fold.open = true")
        text = page.title() + "\n" + page.inner_text("body")
        for sentence in ENGLISH.findall(text):
            faults.setdefault(sentence, page.title())
        if with_axe:
            faults.update((f"{rule}: {html}", url) for url, rule, html in serious_violations(page))

    def follow(name):
        page.get_by_role("link", name=name, exact=True).first.click()
        look()

    def step(title):
        expect(page.locator("[aria-current=step] h3")).to_have_text(title)
        expect(page.locator(".job.running")).to_have_count(0)
        look(with_axe=True)

    def stopped():
        expect(page.locator(".job.failed")).to_be_visible()
        look(with_axe=True)

    page.goto(link)
    look()
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("简称").fill("客服")
    look()
    press(page, "创建项目")

    step("上传日志")
    file = {"name": "日志.csv", "mimeType": "text/csv", "buffer": LOG.encode("gbk")}
    page.get_by_label("文件").set_input_files(file)
    press(page, "上传")
    look(with_axe=True)
    press(page, "导入")
    step("选择类别")
    press(page, "使用这套类别")

    step("添加模型")
    follow("添加模型")
    for name in ("选手", "裁判"):
        page.locator("main details").evaluate("fold => fold.open = true")
        fields = {"名称": name, "服务端名称": name, "网址": server.url, "重试次数": "0"}
        fields |= {"每百万输入词元的价格": "1", "每百万输出词元的价格": "1"}
        for label, value in fields.items():
            page.get_by_label(label, exact=True).fill(value)
        press(page, "添加")
        look()
    follow("返回项目")

    step("试跑样本，看看费用")
    page.get_by_role("checkbox", name="裁判").uncheck()
    page.get_by_role("combobox", name="裁判").select_option("裁判")
    page.get_by_label("抽样试跑条数").fill("2")
    press(page, "估算")
    expect(page.locator(".estimate")).to_contain_text("费用")
    look()
    server.script = lambda call: fails(503, "服务繁忙")
    press(page, "试跑样本")
    stopped()
    follow("查看返回的内容")
    page.go_back()

    # The server is back, but its judge gives no verdict.
    server.script = lambda call: says("写得不错。")
    with page.expect_navigation():
        press(page, "重试失败的调用（再次计费）")
    stopped()
    server.script = working
    with page.expect_navigation():
        press(page, "重试失败的调用（再次计费）")

    step("处理整份日志")
    expect(page.locator(".job.failed")).to_have_count(0)
    page.get_by_label("预算").fill("0")
    press(page, "给其余问题评分并生成任务")
    stopped()
    press(page, "提高预算并继续")
    expect(page.locator(".job.done")).to_be_visible()
    look(with_axe=True)
    assert product.sql("SELECT count(*) FROM annotation_task")[0][0] >= 3

    for section in page.locator(".side a").evaluate_all("links => links.map(a => a.href)"):
        page.goto(section)
        look()
        tabs = page.locator(".tabs.section a:not([aria-current])")
        for tab in tabs.evaluate_all("links => links.map(a => a.href)"):
            page.goto(tab)
            look()
    assert not faults, "\n".join(f"{where}: {what}" for what, where in faults.items())
