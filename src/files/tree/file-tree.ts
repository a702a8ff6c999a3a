interface Kind {
  isFile(): boolean;
  isDirectory(): boolean;
}

export interface TreeEntry extends Kind {
  readonly name: string;
  isSymbolicLink(): boolean;
}

/** What skills are loaded from: the disk, or the inside of a zip. The calls behave as Node's do. */
export interface FileTree {
  /** In order of name. */
  list(folder: string): Promise<TreeEntry[]>;
  stat(path: string): Promise<Kind & { readonly size: number }>;
  realpath(path: string): Promise<string>;
  readFile(path: string): Promise<Uint8Array>;
  /** `undefined` for the top of a zip, which has no name of its own. */
  nameOf(folder: string): string | undefined;
}
