export const withoutScheme = (url: string) => url.replace(/^https?:\/\/|\/$/g, "");

export function SiteLink({ url }: { url: string }) {
  return (
    <a href={url} target="_blank" rel="noreferrer" className="link wrap-anywhere">
      {withoutScheme(url)}
    </a>
  );
}
