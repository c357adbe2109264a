"""Usage: scrapy_peer.py SEEDS RECORDS. Follows each site's own links, and stores an item for each page."""

import json
import sys
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor

SEEDS, RECORDS = sys.argv[1:]


def product_in(response):
    for block in response.xpath('//script[@type="application/ld+json"]/text()').getall():
        try:
            item = json.loads(block)
        except ValueError:
            continue
        if isinstance(item, dict) and item.get("@type") == "Product":
            return item
    return {}


class Shops(Spider):
    name = "shops"
    with open(SEEDS) as seeds:
        start_urls = json.load(seeds)
    links = {urlsplit(url).netloc: LinkExtractor(allow_domains=urlsplit(url).netloc) for url in start_urls}

    async def start(self):
        # Unlike the default, this lets the duplicate filter see the seeds.
        for url in self.start_urls:
            yield Request(url)

    def parse(self, response):
        product = product_in(response)
        yield {
            "url": response.url,
            "name": product.get("name") or response.xpath("//h1//text()").get(),
            "sku": product.get("sku"),
            "offers": product.get("offers") or response.xpath('//*[@itemprop="price"]/@content').get(),
        }
        yield from response.follow_all(self.links[urlsplit(response.url).netloc].extract_links(response))


process = AsyncCrawlerProcess(
    {
        "USER_AGENT": "BenchBot/1.0",
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": 64,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        # The rest is from Scrapy's advice for broad crawls, and switches off what this load has no use for.
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
        "LOG_LEVEL": "WARNING",
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "RETRY_ENABLED": False,
        "REDIRECT_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "REFERER_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
        "FEEDS": {RECORDS: {"format": "jsonlines"}},
    }
)
process.crawl(Shops)
process.start()
