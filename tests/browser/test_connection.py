"""Tokens, proxies, and a server that is slow or silent."""
from harness.server import wait_until


def test_a_wrong_token_is_refused_and_the_right_one_closes_the_bar(page, proxy, start_server):
    proxy.target = start_server("--token=s3cret")
    page.open(proxy.url, "delays")
    assert "token" in page.text(".error") and "Refused" not in page.text("#access")
    page.enter("token", "guess")
    assert "Refused" in page.text("#access")
    page.enter("token", "s3cret")
    assert not page.find("#access").is_displayed() and "<rect" in page.drawing()
    assert page.curl_replies(FEDPLAN_TOKEN="s3cret")[0]["clients"] == 100
    assert "s3cret" not in page.driver.current_url + page.text("#command")
    assert page.downloaded("openapi.yaml", "API reference").startswith("openapi:")


def test_the_right_token_closes_the_bar_while_a_field_is_wrong(page, own_server):
    page.open(own_server("--token=s3cret").url, "delays")
    page.enter("token", "guess")
    page.enter("/sigma", "wide")
    page.enter("token", "s3cret")
    wait_until(lambda: not page.find("#access").is_displayed())
    assert page.invalid() == ["/sigma"]


def test_a_server_that_hangs_gets_a_message_and_a_retry(page, proxy, server):
    proxy.target = server
    page.open(proxy.url, "stats")
    proxy.flowing.clear()
    wait_until(lambda: "has not answered" in page.text(".error"))
    assert page.in_view(".headline .error") and page.texts(".outdated .figures")
    page.press("Try again", settle=False)
    proxy.flowing.set()
    page.settle()
    assert not page.text(".error") and not page.texts(".outdated")


def test_a_proxys_own_page_gets_a_message_and_a_retry(page, proxy, server):
    proxy.target = server
    page.open(proxy.url, "delays")
    for status in 200, 502:
        proxy.own_status = status
        page.enter("/median_ms", f"{status}ms")
        assert f"other than fedplan answered, with the status {status}" in page.text(".error")
        assert page.in_view(".headline .error")
        proxy.own_status = None
        page.press("Try again")
        assert not page.text(".error") and page.figures()["Median"].endswith(" ms")


def test_a_late_reply_never_replaces_a_newer_one(page, server):
    page.open(server.url, "delays")
    page.run("const plain = fetch;"
             "window.fetch = (path, options) => {"
             "  window.fetch = plain;"
             "  const late = plain(path, {...options, signal: undefined});"
             "  return new Promise((resolve) => { window.release = () => resolve(late) })}")
    page.field("/sigma").send_keys("5")
    wait_until(lambda: page.run("return !!window.release") and page.find("progress").is_displayed())
    page.enter("/median_ms", "7")
    newer = page.drawing()
    page.run("release(); return new Promise((resolve) => setTimeout(resolve, 300))")
    assert page.drawing() == newer
