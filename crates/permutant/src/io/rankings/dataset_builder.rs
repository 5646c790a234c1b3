//! Pools the ballots of all files into one dataset for each group.

use itertools::Itertools;

use super::collector::BallotCollector;
use super::options::ReadOptions;
use super::times::TimeColumn;
use crate::data::interner::LabelInterner;
use crate::data::{ColumnRole, Covariate, Dataset, Reading};
use crate::runtime::message::quote;
use crate::{Error, Result, Unranked};

#[derive(Default)]
pub(super) struct DatasetBuilder {
    options: ReadOptions,
    group_names: LabelInterner,
    groups: Vec<GroupState>,
    files: Vec<FileFormat>,
    is_grouped: bool,
    /// The columns of the first table.
    pub columns: Vec<ColumnRole>,
    pub notes: Vec<String>,
    pub covariate_names: Vec<String>,
    pub times: TimeColumn,
}

struct GroupState {
    collector: BallotCollector,
    /// How many files had been begun when the collector was last used.
    file_count: usize,
}

struct FileFormat {
    file: String,
    format: &'static str,
    unranked: Option<Unranked>,
}

impl DatasetBuilder {
    pub fn new(options: &ReadOptions) -> Self {
        Self { options: options.clone(), ..Self::default() }
    }

    /// A builder for one set of ballots, whose first items are `items`.
    pub fn with_items(items: &[String], options: &ReadOptions) -> Result<Self> {
        let mut collector = BallotCollector::new(options);
        collector.declare_items(items)?;
        Ok(Self { groups: vec![GroupState { collector, file_count: 0 }], ..Self::new(options) })
    }

    /// Starts a file of some `format`, which may imply what a ballot says of `unranked` items, and may have groups.
    pub fn begin_file(
        &mut self,
        file: &str,
        format: &'static str,
        unranked: Option<Unranked>,
        is_grouped: bool,
    ) -> Result<()> {
        if !self.files.is_empty() && self.is_grouped != is_grouped {
            return Err(Error::input(
                file,
                None,
                "TREC runs have topics, so they pool only with tables read with `--by`",
            ));
        }
        self.is_grouped = is_grouped;
        self.files.push(FileFormat { file: file.into(), format, unranked });
        Ok(())
    }

    /// The index of a group. Without groups, its name is empty.
    #[inline]
    pub fn intern_group(&mut self, name: &str) -> usize {
        let index = if self.is_grouped { self.group_names.intern(name) as usize } else { 0 };
        if self.groups.get(index).is_none_or(|group| group.file_count < self.files.len()) {
            self.begin_group(index);
        }
        index
    }

    #[cold]
    fn begin_group(&mut self, index: usize) {
        if index == self.groups.len() {
            self.groups.push(GroupState { collector: BallotCollector::new(&self.options), file_count: 0 });
        }
        if let Some(FileFormat { file, unranked, .. }) = self.files.last() {
            self.groups[index].file_count = self.files.len();
            self.groups[index].collector.begin_file(file, *unranked);
        }
    }

    #[inline]
    pub fn collector_mut(&mut self, group: usize) -> &mut BallotCollector {
        &mut self.groups[group].collector
    }

    /// The collector of a file without groups.
    #[inline]
    pub fn ungrouped_collector_mut(&mut self) -> &mut BallotCollector {
        let group = self.intern_group("");
        self.collector_mut(group)
    }

    /// The collectors of all groups, by index.
    pub fn collectors_mut(&mut self) -> impl Iterator<Item = &mut BallotCollector> {
        self.groups.iter_mut().map(|group| &mut group.collector)
    }

    /// The collectors of the groups that the current file has.
    pub fn current_collectors(&self) -> impl Iterator<Item = &BallotCollector> {
        self.groups.iter().filter(|group| group.file_count == self.files.len()).map(|group| &group.collector)
    }

    /// The error for the first ballot that omits items, if the formats do not say what that means.
    pub fn find_unranked_error(&self) -> Option<Error> {
        self.groups.iter().find_map(|group| group.collector.resolve_unranked(None).err())
    }

    /// The datasets, in which the items that a ballot omits are as `requested`, or else as the formats imply.
    pub fn finish(mut self, requested: Option<Unranked>) -> Result<Vec<Dataset>> {
        let groups = std::mem::take(&mut self.groups);
        let finish_group = |(index, GroupState { collector, .. })| {
            let group = self.is_grouped.then(|| self.group_names[index].to_owned());
            let unranked = collector.resolve_unranked(requested)?;
            match (self.build_dataset(collector, unranked, requested), group) {
                (Err(Error::Input { file, line: None, message }), Some(group)) => {
                    Err(Error::input(&file, None, format!("{message} in the group {}", quote(&group))))
                }
                (dataset, group) => Ok(Dataset { group, ..dataset? }),
            }
        };
        groups.into_iter().enumerate().map(finish_group).collect()
    }

    fn build_dataset(
        &self,
        mut collector: BallotCollector,
        unranked: Option<Unranked>,
        requested: Option<Unranked>,
    ) -> Result<Dataset> {
        let timeline = self.times.resolve(&collector.records.time_indices)?;
        let values = std::mem::take(&mut collector.records.covariate_values);
        let covariates = self.covariate_names.iter().enumerate().map(|(index, name)| Covariate {
            name: name.clone(),
            values: values.iter().skip(index).step_by(self.covariate_names.len()).copied().collect(),
        });
        let covariates = covariates.collect_vec();
        if let Some(constant) = covariates.iter().find(|covariate| covariate.values.iter().all_equal()) {
            let name = quote(&constant.name);
            return Err(collector.input_error(format!("the covariate {name} of `--covariates` is constant")));
        }

        let default = requested.or(self.files.first().and_then(|file| file.unranked)).unwrap_or(Unranked::Below);
        let mut dataset = collector.finish(unranked.unwrap_or(default))?;
        dataset.records.games.covariates = covariates;
        dataset.records.games.timeline = timeline;
        dataset.profile.is_pair_log = self.files.iter().all(|file| matches!(file.format, "pairs" | "wins"));
        dataset.read = Reading {
            format: self.files.iter().map(|file| file.format).unique().join("+"),
            columns: self.columns.clone(),
            unranked: unranked.filter(|_| !dataset.profile.has_only_totals()),
        };
        dataset.notes.splice(0..0, self.notes.iter().unique().cloned());
        Ok(dataset)
    }
}
