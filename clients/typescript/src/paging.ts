/** One page of a list. Iterating over a page with `for await` goes on through all later pages. */
export interface Page<Item> extends AsyncIterable<Item> {
  data: Item[];
  next_cursor: string | null;
}

/** Use `await` to get the first page, or `for await` to get every item. */
export type Paginator<Item> = Promise<Page<Item>> & AsyncIterable<Item>;

type FetchPage<Item> = (cursor?: string) => Promise<Pick<Page<Item>, "data" | "next_cursor">>;

export function paginate<Item>(fetchPage: FetchPage<Item>, cursor?: string): Paginator<Item> {
  const first = fetchPage(cursor).then((page) => Object.assign(page, { [Symbol.asyncIterator]: iterate }));

  async function* iterate(): AsyncGenerator<Item> {
    let page: Awaited<ReturnType<FetchPage<Item>>> = await first;
    yield* page.data;
    while (page.next_cursor) {
      page = await fetchPage(page.next_cursor);
      yield* page.data;
    }
  }

  return Object.assign(first, { [Symbol.asyncIterator]: iterate });
}
