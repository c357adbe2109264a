/** Hundredths of a degree. */
interface Coordinates {
  lat: number;
  lon: number;
}

export interface SearchTables {
  /** A postcode, a district, or a town as it lies in one district. */
  places: Coordinates & {
    /** A code in its usual spelling, or a town's name in lower case and without punctuation. */
    name: string;
    /** "" for a code, which has no county either. */
    district: string;
    county: string | null;
  };

  /** The words of each record, and of each withdrawn record's last version. */
  search_records: { term: string; source_id: number };
  search_changes: { term: string; source_id: number };
  /** A row for each record. Its 64 values are shared out among the declared fields, and the first five are indexed. */
  search_values: { source_id: number; type: string } & Partial<Coordinates> & Record<`value_${number}`, string | null>;
}
